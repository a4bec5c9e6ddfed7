(** Tactics for the generated lemmas. *)

From Coq Require Import Classical Lra Psatz Reals.
Require Import Definitions Numbers Forms.
Open Scope R_scope.

(** The statement of an earlier lemma, with its hypotheses as one conjunction. *)
Ltac by_lemma instance :=
  let used := fresh in pose proof instance as used; cbn [real truth] in used; clear - used; tauto.

(** Forgets what a gadget is made of. *)
Ltac close gadget G := set (G := gadget) in *; clearbody G.

(** A case distinction that [lra] does not see until it is made. *)
Inductive cases (P Q : Prop) : Prop := case_left (_ : P) | case_right (_ : Q).

Lemma or_cases (P Q : Prop) : P \/ Q -> cases P Q.
Proof. intros []; [left | right]; assumption. Qed.

Lemma implies_cases (P Q : Prop) : (P -> Q) -> cases (~ P) Q.
Proof. intro. apply or_cases. tauto. Qed.

Lemma min_cases a b : Rmin a b <= a /\ Rmin a b <= b /\ cases (Rmin a b = a) (Rmin a b = b).
Proof. repeat split; [apply Rmin_l | apply Rmin_r | apply or_cases; by_cases; auto]. Qed.

Lemma max_cases a b : a <= Rmax a b /\ b <= Rmax a b /\ cases (Rmax a b = a) (Rmax a b = b).
Proof. repeat split; [apply Rmax_l | apply Rmax_r | apply or_cases; by_cases; auto]. Qed.

Lemma scale_cases {problem : Problem} B a c :
  cases (0 <= real c /\ low B (Scale a c) = real c * low B a /\ high B (Scale a c) = real c * high B a)
        (real c < 0 /\ low B (Scale a c) = real c * high B a /\ high B (Scale a c) = real c * low B a).
Proof.
  cbn [bounds]. destruct (Rle_lt_dec 0 (real c)); [left; rewrite times_rising | right; rewrite times_falling];
    auto with real; apply bounds_ordered.
Qed.

Lemma inverse_cases x : cases (0 < x /\ 0 < / x /\ x * / x = 1) (x <= 0).
Proof. destruct (Rlt_le_dec 0 x); [left | now right]. repeat split; [| apply Rinv_0_lt_compat | field]; lra. Qed.

Ltac name term := let x := fresh "x" in set (x := term) in *; clearbody x.
Ltac somewhere action := match goal with |- ?P => action P | _ : ?P |- _ => action P end.

(** Leaves only real variables, with what is known of each bound, minimum, maximum and inverse. *)
Ltac to_reals :=
  repeat somewhere ltac:(fun P => match P with context [Scale ?a ?c] =>
    match goal with B : scene |- _ => pose proof (scale_cases B a c); name (Scale a c) end end);
  repeat match goal with B : scene, x : form |- _ =>
    lazymatch goal with _ : low B x <= high B x |- _ => fail | _ => pose proof (bounds_ordered B x) end end;
  cbn [bounds real truth plus constant lo hi] in *;
  repeat somewhere ltac:(fun P => match P with
    | context [lo ?a] => name (lo a) | context [hi ?a] => name (hi a) | context [real ?a] => name (real a) end);
  unfold Rdiv in *;
  repeat somewhere ltac:(fun P => match P with
    | context [Rmin ?a ?b] => pose proof (min_cases a b); name (Rmin a b)
    | context [Rmax ?a ?b] => pose proof (max_cases a b); name (Rmax a b)
    | context [/ ?x] => lazymatch x with IZR _ => fail | _ => pose proof (inverse_cases x); name (/ x) end end).

(** [factor w] has each inequality multiplied by w as well, so that [lra] can do what would need [nra]. *)
Inductive is_factor (w : R) : Prop := Factor (_ : 0 <= w).
Tactic Notation "factor" constr(w) := assert (is_factor w) by (constructor; lra).

Lemma product w a b : is_factor w -> a <= b -> w * a <= w * b.
Proof. intros []. nra. Qed.

Ltac multiply ordering :=
  lazymatch goal with F : is_factor ?w |- _ => pose proof (product w _ _ F ordering) | _ => idtac end.

(** Takes one hypothesis apart, as far as that needs no case distinction. *)
Ltac take H :=
  lazymatch type of H with
  | _ /\ _ => let other := fresh in destruct H as [H other]; take H; take other
  | _ \/ _ => apply or_cases in H
  | _ -> _ => apply implies_cases in H
  | ~ (_ /\ _) => apply not_and_or, or_cases in H
  | ~ (_ \/ _) => apply not_or_and in H; take H
  | ~ (_ -> _) => apply imply_to_and in H; take H
  | ~ _ <= _ => apply Rnot_le_lt in H; take H
  | ~ _ >= _ => apply Rnot_ge_lt in H; take H
  | ?x = _ => try (is_var x; subst x)
  | _ <= _ => multiply H
  | _ >= _ => multiply (Rge_le _ _ H)
  | _ < _ => multiply (Rlt_le _ _ H)
  | _ > _ => multiply (Rlt_le _ _ H)
  | ~ ?P => lazymatch goal with T : P |- _ => destruct (H T) | _ => idtac end
  | ?P => lazymatch goal with T : ~ P |- _ => destruct (T H) | _ => idtac end
  end.

Ltac take_all :=
  match goal with
  | H : ?P |- _ =>
      lazymatch P with is_factor _ => fail | _ => lazymatch type of P with Prop => idtac end end;
      revert H; take_all; let H := fresh in intro H; take H
  | _ => idtac
  end.

Ltac absurd := solve [exfalso; lra].

(** One pass over the distinctions, which settles each of which one case is known, or is absurd by itself. *)
Ltac settle :=
  lazymatch goal with
  | H : cases ?P ?Q |- _ =>
      lazymatch goal with
      | _ : P |- _ => clear H; settle
      | _ : Q |- _ => clear H; settle
      | _ => first [ destruct H as [H | H]; [take H; absurd | take H]; settle
                   | destruct H as [H | H]; [| take H; absurd]; take H; settle
                   | revert H; settle; intro ]
      end
  | _ => idtac
  end.

Ltac refute :=
  first [ absurd
        | settle; first [absurd | lazymatch goal with
                                  | H : cases _ _ |- _ => destruct H as [H | H]; take H; refute
                                  | _ => nra
                                  end] ].

Ltac arithmetic :=
  to_reals; take_all; settle;
  repeat (let H := fresh in lazymatch goal with |- _ /\ _ => split | |- _ -> _ => intro H; take H end);
  apply NNPP; let H := fresh in intro H; take H; refute.

(** * For the hints *)

Lemma signal_times W θ (S : interval) : 0 <= W -> lo S >= 0 /\ hi S <= 1 ->
  0 <= W * lo S /\ W * hi S <= W /\ (lo S >= 1 - θ -> W * lo S >= W - W * θ) /\ (hi S <= θ -> W * hi S <= W * θ).
Proof. repeat split; nra. Qed.

Lemma in_units ε h x0 i x : ε > 0 -> h > 0 ->
  (x0 + i * h <= x -> i * ε <= ε / h * (x - x0)) /\ (x <= x0 + i * h -> ε / h * (x - x0) <= i * ε).
Proof.
  intros. assert (0 < ε / h) by now apply Rdiv_lt_0_compat.
  replace (i * ε) with (ε / h * (i * h)) by (field; lra). split; intro; nra.
Qed.

Lemma stretched_clamp x1 x2 z : x1 < x2 ->
  (x2 - x1) * Rmin (Rmax z 0) 1 = Rmin (Rmax (x1 + z * (x2 - x1)) x1) x2 - x1.
Proof. intro. by_cases; nra. Qed.

Lemma clamp_follows a b d x y : 0 <= d -> x <= y + d -> Rmin (Rmax x a) b <= Rmin (Rmax y a) b + d.
Proof. intros. by_cases; lra. Qed.
