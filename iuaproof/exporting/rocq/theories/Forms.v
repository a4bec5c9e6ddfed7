(** The language of lemmas. Fix a box B in the domain: a form stands for its two bounds on B, and a proposition is a
    statement about B. *)

From Coq Require Import Arith List Lia Lra QArith Reals.
Require Import Definitions Numbers Expressions.
Import ListNotations.
Open Scope R_scope.

(** A box with exact ends. Only its first sides count, one for each variable. *)
Definition region := nat -> number * number.
Definition region_of (sides : list (number * number)) : region := fun j => nth j sides (zero, zero).
Notation low_end W j := (fst (W j)).
Notation high_end W j := (snd (W j)).

(** What a proof is about. *)
Class Problem := { net : network; domain_sides : list (number * number); formula : expression }.

Definition clamp (z a b : R) : R := Rmin (Rmax z a) b.
Definition ordered (a : interval) : Prop := lo a <= hi a.

(** Decides each [Rmin], [Rmax] and [Rabs] by cases. *)
Ltac by_cases :=
  unfold clamp, relu, Rmin, Rmax, Rabs in *;
  repeat match goal with
  | |- context [Rle_dec ?a ?b] => no_cases a; no_cases b; destruct (Rle_dec a b)
  | _ : context [Rle_dec ?a ?b] |- _ => no_cases a; no_cases b; destruct (Rle_dec a b)
  | |- context [Rcase_abs ?a] => destruct (Rcase_abs a)
  | _ : context [Rcase_abs ?a] |- _ => destruct (Rcase_abs a)
  end
with no_cases a := lazymatch a with context [Rle_dec] => fail | _ => idtac end.

Lemma times_rising c a : ordered a -> 0 <= c -> times c a = between (c * lo a) (c * hi a).
Proof. unfold ordered, times. intros. rewrite Rmin_left, Rmax_right by nra. reflexivity. Qed.

Lemma times_falling c a : ordered a -> c <= 0 -> times c a = between (c * hi a) (c * lo a).
Proof. unfold ordered, times. intros. rewrite Rmin_right, Rmax_left by nra. reflexivity. Qed.

Lemma times_ordered c a : ordered (times c a).
Proof. apply Rminmax. Qed.

Lemma sigmoid_range z : 0 < sigmoid z < 1.
Proof.
  unfold sigmoid. pose proof (exp_pos (- z)).
  assert (1 / (1 + exp (- z)) * (1 + exp (- z)) = 1) by (field; lra). nra.
Qed.

Lemma tanh_sigmoid z : tanh z = 2 * sigmoid (2 * z) - 1.
Proof.
  unfold tanh, sinh, cosh, sigmoid. replace (2 * z) with (z + z) by ring.
  rewrite !exp_Ropp, exp_plus. pose proof (exp_pos z). field. nra.
Qed.

Lemma activate_rises t a b : a <= b -> activate t a <= activate t b.
Proof.
  assert (S : forall a b, a <= b -> sigmoid a <= sigmoid b).
  { intros x y [L | ->]; [| lra]. unfold sigmoid, Rdiv. rewrite !Rmult_1_l. pose proof (exp_pos (- y)).
    pose proof (exp_increasing (- y) (- x)). apply Rinv_le_contravar; lra. }
  intro L. destruct t; simpl; [by_cases; lra | auto |]. rewrite !tanh_sigmoid. specialize (S (2 * a) (2 * b)). lra.
Qed.

(** Propagation keeps whatever each row keeps, for two boxes side by side. *)
Lemma all_bounds_pairwise (P : interval -> interval -> Prop) t :
  (forall r B C, (forall j, P (side B j) (side C j)) -> P (row_bounds t B r) (row_bounds t C r)) ->
  forall rs B C, length B = length C -> (forall j, P (side B j) (side C j)) ->
  forall j, P (side (all_bounds t rs B) j) (side (all_bounds t rs C) j).
Proof.
  intros Row. induction rs as [| r rs IH]; intros B C L H; [exact H |]. apply IH; [now rewrite !app_length, L |].
  intro j. unfold side. destruct (le_lt_dec (length B) j).
  - rewrite !app_nth2, <- L by lia. destruct (j - length B)%nat as [| k]; [now apply Row |].
    specialize (H j). unfold side in H. rewrite !nth_overflow in H by lia. now destruct k.
  - rewrite !app_nth1 by lia. apply H.
Qed.

(** A smaller box has narrower bounds, and they are in order. *)
Lemma all_bounds_narrow t rs B C j : subbox B C ->
  ordered (side (all_bounds t rs B) j) /\ inside (side (all_bounds t rs B) j) (side (all_bounds t rs C) j).
Proof.
  intros [L H]. apply (all_bounds_pairwise (fun a b => ordered a /\ inside a b)); auto. clear.
  intros [k b ts] B C H. unfold row_bounds. cbn [kind_of bias terms].
  set (a := fold_right _ _ ts). set (c := fold_right _ _ ts).
  assert (S : ordered a /\ inside a c).
  { subst a c. unfold ordered, inside in *. induction ts as [| [i w] ts IH]; simpl; [lra |].
    specialize (H (N.to_nat i)). destruct (Rle_dec 0 (Q2R w)); by_cases; nra. }
  destruct k; [| exact S]. repeat split; apply activate_rises, S.
Qed.

Section Forms.
Context {problem : Problem}.

Definition target (x : point) : R := eval x formula.
Definition dimension : nat := length domain_sides.
Definition whole : region := region_of domain_sides.
Definition domain : box := map (fun s => between (real (fst s)) (real (snd s))) domain_sides.

Lemma side_domain j : side domain j = between (real (low_end whole j)) (real (high_end whole j)).
Proof. apply (map_nth (fun s => between (real (fst s)) (real (snd s))) _ (zero, zero)). Qed.

(** A box of the domain, with the extremes of f on it. *)
Record scene := Scene {
  box_of : box; least : R; greatest : R;
  in_domain : subbox box_of domain;
  are_extremes : extremes target box_of least greatest }.

Definition always (P : scene -> Prop) : Prop := forall s, P s.
Definition values_on (s : scene) : box := all_bounds (activation_of net) (rows net) (box_of s).
Definition meets (s : scene) (W : region) : Prop :=
  forall j, (j < dimension)%nat ->
    lo (side (box_of s) j) <= real (high_end W j) /\ real (low_end W j) <= hi (side (box_of s) j) /\
    real (low_end W j) <= real (high_end W j).

(** A ghost has bounds but no neurons. *)
Inductive form :=
  | Input (j : nat) | Value (i : N) | Zero | Add (a b : form) | Shift (a : form) (c : number)
  | Scale (a : form) (c : number) | Ghost (g : scene -> interval) (in_order : forall s, ordered (g s)).

(** Unlike the network's rows, forms do not collect like terms. The lemmas hold either way. *)
Fixpoint bounds (s : scene) (x : form) : interval :=
  match x with
  | Input j => side (box_of s) j
  | Value i => side (values_on s) (N.to_nat i)
  | Zero => constant 0
  | Add a b => plus (bounds s a) (bounds s b)
  | Shift a c => plus (bounds s a) (constant (real c))
  | Scale a c => times (real c) (bounds s a)
  | Ghost g _ => g s
  end.

Lemma bounds_ordered s x : lo (bounds s x) <= hi (bounds s x).
Proof.
  induction x; simpl; try lra; try apply (in_domain s); [| apply Rminmax | apply in_order].
  apply (all_bounds_narrow _ _ _ _ _ (in_domain s)).
Qed.

Lemma lower_corner s : member (fun j => lo (side (box_of s) j)) (box_of s).
Proof. intro j. split; [lra | apply (in_domain s)]. Qed.

Lemma range_ordered s : ordered (between (least s) (greatest s)).
Proof. destruct (proj1 (are_extremes s) _ (lower_corner s)). unfold ordered; simpl; lra. Qed.

(** The ghost F of the lemmas. *)
Definition Range : form := Ghost _ range_ordered.

Inductive proposition :=
  | Yes | No | Both (p q : proposition) | Either (p q : proposition)
  | From (x : form) (c : number) | Upto (x : form) (c : number) | Meets (W : region).

Fixpoint truth (s : scene) (p : proposition) : Prop :=
  match p with
  | Yes => True
  | No => False
  | Both p q => truth s p /\ truth s q
  | Either p q => truth s p \/ truth s q
  | From x c => lo (bounds s x) >= real c
  | Upto x c => hi (bounds s x) <= real c
  | Meets W => meets s W
  end.

(** A unit is the activation if that is bounded. For ReLU it is the two neurons of Proposition 2.4. *)
Definition squashed (height z : R) : R :=
  match activation_of net with ReLU => relu (height - relu (- z)) | t => activate t z end.
Definition squashed_min : number := match activation_of net with Tanh => Lit (-1) | _ => zero end.
Definition squashed_max (height : number) : number :=
  match activation_of net with ReLU => Max height zero | _ => one end.

Lemma squashed_rises h a b : a <= b -> squashed h a <= squashed h b.
Proof. unfold squashed. destruct (activation_of net); [intro; by_cases; lra | apply activate_rises ..]. Qed.

Lemma squashed_range h z : real squashed_min <= squashed (real h) z <= real (squashed_max h).
Proof.
  unfold squashed, squashed_min, squashed_max. destruct (activation_of net); simpl; [by_cases; lra | ..].
  - pose proof (sigmoid_range z). lra.
  - rewrite tanh_sigmoid. pose proof (sigmoid_range (2 * z)). lra.
Qed.

(** The lemmas' names for these. Over the reals nothing is rounded, so t_lo and t_hi are one function. *)
Definition t_lo : R -> R := squashed 1.
Definition t_hi : R -> R := squashed 1.
Definition t_min : R := real squashed_min.
Definition t_max : R := real (squashed_max one).

End Forms.

Notation low s x := (lo (bounds s x)).
Notation high s x := (hi (bounds s x)).
