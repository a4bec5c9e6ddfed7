(** The axioms of a signed network: each of its bounds is its value at a corner of B, where it is near f. *)

From Coq Require Import Arith Bool List Lia Lra QArith Reals.
Require Import Definitions Numbers Expressions Forms Rows Regions Cells.
Require Facts.
Import ListNotations.
Open Scope R_scope.

Definition end_of (upper : bool) : interval -> R := if upper then hi else lo.

Section Signs.
Context {problem : Problem}.

(** For each value so far, whether the output rises with it. *)
Definition signs := nat -> option bool.

(** Whether each path through x to a value has that value's sign, if x itself has this one. *)
Fixpoint has_sign (known : signs) (sign : bool) (x : form) : bool :=
  let value j := match known j with Some own => eqb own sign | None => false end in
  match x with
  | Input j => (j <? dimension)%nat && value j
  | Value i => value (N.to_nat i)
  | Zero => true
  | Add a b => has_sign known sign a && has_sign known sign b
  | Shift a _ => has_sign known sign a
  | Scale a w => has_sign known (eqb sign (less zero w)) a
  | Ghost _ _ => false
  end.

Fixpoint pointwise (x : form) : expression :=
  match x with
  | Input j => Var j
  | Value i => Var (N.to_nat i)
  | Add a b => Sum_of (pointwise a) (pointwise b)
  | Shift Zero c => Const c
  | Shift a c => Sum_of (pointwise a) (Const c)
  | Scale a w => Product (Const w) (pointwise a)
  | Zero | Ghost _ _ => Const zero
  end.

(** v holds the end of each value that one bound of the output reads. *)
Definition reads (s : scene) (upper : bool) (known : signs) (v : point) : Prop :=
  forall j sign, known j = Some sign -> v j = end_of (eqb upper sign) (side (values_on s) j).

Lemma has_sign_true s upper known v x : reads s upper known v ->
  forall sign, has_sign known sign x = true -> eval v (pointwise x) = end_of (eqb upper sign) (bounds s x).
Proof.
  intro R. induction x as [j | i | | a A b B | a A c | a A w |]; cbn [has_sign]; intros sign T; try easy.
  - apply andb_prop in T as [L%Nat.ltb_lt T]. destruct (known j) eqn:K; [apply eqb_prop in T as -> | easy].
    simpl. rewrite <- input_value; auto.
  - destruct (known _) eqn:K; [apply eqb_prop in T as -> | easy]. simpl. auto.
  - now destruct (eqb upper sign).
  - apply andb_prop in T as [Ta%A Tb%B]. simpl. rewrite Ta, Tb. now destruct (eqb upper sign).
  - replace (eval v _) with (eval v (pointwise a) + real c) by (destruct a; simpl; lra).
    rewrite (A _ T). now destruct (eqb upper sign).
  - cbn [pointwise eval bounds]. rewrite (A _ T). unfold less.
    destruct (at_most_spec w zero); [rewrite times_falling | rewrite times_rising];
      try apply bounds_ordered; auto with real; now destruct upper, sign.
Qed.

(** The sum A of some neurons, each given with its sign, as a function of a point; None unless the signs agree. *)
Fixpoint signed (known : signs) (neurons : list (N * bool)) (A : form) : option expression :=
  match neurons with
  | [] => if has_sign known true A then Some (pointwise A) else None
  | (i, sign) :: later =>
      match row_at i with
      | Some (Row Neuron _ _ as r) =>
          if has_sign known sign (sum_of Value r)
          then option_map (Assign (N.to_nat i) (Apply (Activated (activation_of net)) (pointwise (sum_of Value r))))
                          (signed (update known (N.to_nat i) (Some sign)) later A)
          else None
      | _ => None
      end
  end.

Lemma signed_true s upper A neurons : forall known v e,
  reads s upper known v -> signed known neurons A = Some e -> eval v e = end_of upper (bounds s A).
Proof.
  induction neurons as [| [i sign] later IH]; cbn [signed]; intros known v e R.
  - destruct (has_sign _ _ _) eqn:T; [intros [= <-] | easy].
    rewrite (has_sign_true _ _ _ _ _ R _ T). now destruct upper.
  - destruct (row_at i) as [[[] b ts] |] eqn:Row; try easy. destruct (has_sign _ _ _) eqn:T; [| easy].
    destruct (signed _ later A) eqn:E; [intros [= <-] | easy]. cbn [eval]. eapply IH, E.
    intros j own. unfold update. destruct (Nat.eqb_spec j (N.to_nat i)) as [-> |]; [intros [= <-] | apply R].
    rewrite (has_sign_true _ _ _ _ _ R _ T). change (side _ _) with (bounds s (Value i)).
    rewrite (row_at_value s _ _ Row). now destruct (eqb upper sign).
Qed.

(** A itself serves as the ghost M of its values at points. *)
Lemma signs_axiom A : always (Facts.Near A A (real zero)).
Proof. intro s. unfold Facts.Near. simpl. lra. Qed.

(** (j, k, c): the variable u_j = x_j + c·x_k takes the place of x_j, so that x_k may drop out of N − f. *)
Fixpoint encloses_sheared (shears : list (nat * nat * number)) (e : expression) (W : region) (a b : number) r : bool :=
  match shears with
  | [] => encloses_on e W a b r
  | (j, k, c) :: rest =>
      let ends := (c * low_end W k, c * high_end W k)%n in
      let side := (low_end W j + Min (fst ends) (snd ends), high_end W j + Max (fst ends) (snd ends))%n in
      if (k <? dimension)%nat && negb (k =? j)%nat
      then encloses_sheared rest (Assign j (Difference (Var j) (Product (Const c) (Var k))) e) (update W j side) a b r
      else false
  end.

Lemma encloses_sheared_true shears a b r : forall e W x,
  encloses_sheared shears e W a b r = true -> lies_in x W -> real a <= eval x e <= real b.
Proof.
  induction shears as [| [[j k] c] rest IH]; cbn [encloses_sheared]; intros e W x T H; [eauto using encloses_on_true |].
  destruct (_ && _) eqn:E; [apply andb_prop in E as [L%Nat.ltb_lt Other%negb_true_iff] | easy].
  apply (IH _ _ (update x j (x j + real c * x k))) in T.
  - cbn [eval] in T. replace (update (update _ _ _) _ _) with x in T; [easy |].
    apply FunctionalExtensionality.functional_extensionality. intro i. unfold update. rewrite Nat.eqb_refl, Other.
    destruct (Nat.eqb_spec i j) as [-> |]; lra.
  - intros i Li. unfold update. destruct (Nat.eqb_spec i j) as [-> |]; [| auto].
    pose proof (H j Li). pose proof (H k L). simpl. destruct (Rle_dec 0 (real c)); by_cases; nra.
Qed.

Definition input_signs (rising : list bool) : signs :=
  fun j => if (j <? dimension)%nat then Some (nth j rising true) else None.

(** g is f, written so that its enclosures are tighter. *)
Lemma fit_axiom g (Same : forall x, lies_in x whole -> target x = eval x g) rising neurons A shears r error :
  match signed (input_signs rising) neurons A with
  | Some e => encloses_sheared shears (Difference e g) whole (Opposite error) error r
  | None => false
  end = true -> always (Facts.Near A Range (real error)).
Proof.
  destruct (signed _ _ _) as [e |] eqn:E; [intros T s | easy].
  assert (Each : forall upper, least s - real error <= end_of upper (bounds s A) <= greatest s + real error).
  { intro upper. set (x j := end_of (eqb upper (nth j rising true)) (side (box_of s) j)).
    assert (B : member x (box_of s)).
    { intro j. pose proof (side_in_domain s j). unfold x. destruct (eqb _ _); simpl; lra. }
    apply (encloses_sheared_true _ _ _ _ _ _ x) in T; [| eauto using member_whole].
    pose proof (proj1 (are_extremes s) x B) as F. rewrite Same in F by eauto using member_whole.
    cbn [eval real] in T. rewrite (signed_true s upper _ _ _ _ _) with (2 := E) in T; [lra |].
    intros j sign. unfold input_signs. destruct (Nat.ltb_spec j dimension); [intros [= <-] | easy].
    now rewrite input_value. }
  pose proof (Each true). pose proof (Each false). unfold Facts.Near. simpl in *. lra.
Qed.

End Signs.
