(** Tactics for the generated lemmas. *)

From Coq Require Import Classical Lra Psatz Reals.
Require Import Definitions Numbers Forms.
Open Scope R_scope.

(** The statement of an earlier lemma, with its hypotheses as one conjunction. *)
Ltac by_lemma instance := let used := fresh in pose proof instance as used; cbn [real truth] in used; clear - used; tauto.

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

(** Takes the hypotheses apart, as far as that needs no case distinction. *)
Ltac decompose_all :=
  repeat match goal with
  | H : _ /\ _ |- _ => destruct H
  | H : _ \/ _ |- _ => apply or_cases in H
  | H : ~ (_ /\ _) |- _ => apply not_and_or in H
  | H : ~ (_ \/ _) |- _ => apply not_or_and in H
  | H : ~ (_ -> _) |- _ => apply imply_to_and in H
  | H : ~ _ <= _ |- _ => apply Rnot_le_lt in H
  | H : ~ _ >= _ |- _ => apply Rnot_ge_lt in H
  | H : _ -> _ |- _ => lazymatch type of H with _ -> _ => apply implies_cases in H end
  | H : ?x = _ |- _ => is_var x; subst x
  | H : cases (~ ?P) _, T : ?P |- _ => destruct H as [H | H]; [exact (False_ind _ (H T)) |]
  | H : cases ?P _, T : ~ ?P |- _ => destruct H as [H | H]; [exact (False_ind _ (T H)) |]
  | H : cases ?P _, _ : ?P |- _ => clear H
  | H : cases _ ?P, _ : ?P |- _ => clear H
  end.

(** [factor w] has each inequality multiplied by w as well, so that [lra] can do what would need [nra]. *)
Inductive is_factor (w : R) : Prop := Factor (_ : 0 <= w).
Tactic Notation "factor" constr(w) := assert (is_factor w) by (constructor; lra).

Lemma product w a b : is_factor w -> a <= b -> w * a <= w * b.
Proof. intros []. nra. Qed.

Ltac with_products :=
  lazymatch goal with
  | H : ?a <= ?b |- _ => multiplied H H
  | H : ?a >= ?b |- _ => multiplied H (Rge_le a b H)
  | H : ?a < ?b |- _ => multiplied H (Rlt_le a b H)
  | H : ?a > ?b |- _ => multiplied H (Rlt_le b a H)
  | _ => idtac
  end
with multiplied H ordering := each_factor ordering; revert H; with_products
with each_factor ordering :=
  lazymatch goal with
  | F : is_factor ?w |- _ => generalize (product w _ _ F ordering); revert F; each_factor ordering; intro F
  | _ => idtac
  end.

Ltac absurd_case :=
  exfalso; decompose_all;
  solve [ match goal with H : ~ ?P, T : ?P |- _ => exact (H T) end
        | lazymatch goal with _ : is_factor _ |- _ => with_products | _ => idtac end; lra ].

(** One pass over the distinctions, which settles each of which one case is absurd by itself. *)
Ltac settle :=
  decompose_all;
  lazymatch goal with
  | H : cases _ _ |- _ =>
      first [ destruct H; [absurd_case |]; settle | destruct H; [| absurd_case]; settle | revert H; settle; intro ]
  | _ => idtac
  end.

Ltac refute :=
  decompose_all;
  first [ absurd_case
        | settle; decompose_all;
          first [absurd_case | lazymatch goal with H : cases _ _ |- _ => destruct H; refute | _ => nra end] ].

Ltac arithmetic :=
  to_reals; settle;
  repeat lazymatch goal with |- _ /\ _ => split | |- _ -> _ => intro end; apply NNPP; intro; refute.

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
