(** Regions, affine functions on them, and the axioms of inputs and cuts. *)

From Coq Require Import Arith Bool List Lia Lra QArith Reals.
Require Import Definitions Numbers Expressions Forms.
Require Facts.
Import ListNotations.
Open Scope R_scope.

(** The parts of a region up to c and from c, on axis j. *)
Definition part_upto (W : region) (j : nat) (c : number) : region :=
  update W j (low_end W j, computed (Min (high_end W j) c)).
Definition part_from (W : region) (j : nat) (c : number) : region :=
  update W j (computed (Max (low_end W j) c), high_end W j).

Section Regions.
Context {problem : Problem}.

Definition each_axis (test : nat -> bool) : bool := forallb test (seq 0 dimension).

Lemma each_axis_true test j : each_axis test = true -> (j < dimension)%nat -> test j = true.
Proof. intros H L. apply (proj1 (forallb_forall _ _) H), in_seq. lia. Qed.

Definition lies_in (x : point) (W : region) : Prop :=
  forall j, (j < dimension)%nat -> real (low_end W j) <= x j <= real (high_end W j).

Lemma lies_upto x W j c : lies_in x W -> x j <= real c -> lies_in x (part_upto W j c).
Proof.
  intros H ? k L. specialize (H k L). unfold part_upto, update. destruct (Nat.eqb_spec k j) as [-> |]; [| easy].
  cbn [fst snd]. rewrite real_computed. simpl. by_cases; lra.
Qed.

Lemma lies_from x W j c : lies_in x W -> real c <= x j -> lies_in x (part_from W j c).
Proof.
  intros H ? k L. specialize (H k L). unfold part_from, update. destruct (Nat.eqb_spec k j) as [-> |]; [| easy].
  cbn [fst snd]. rewrite real_computed. simpl. by_cases; lra.
Qed.

Definition subregion (V W : region) : bool :=
  each_axis (fun j => at_most (low_end W j) (low_end V j) && at_most (high_end V j) (high_end W j)).

Lemma lies_in_larger x V W : subregion V W = true -> lies_in x V -> lies_in x W.
Proof. intros S H j L. specialize (H j L). pose proof (each_axis_true _ j S L). simpl in *. passed. lra. Qed.

Lemma side_in_domain s j :
  real (low_end whole j) <= lo (side (box_of s) j) <= hi (side (box_of s) j) /\
  hi (side (box_of s) j) <= real (high_end whole j).
Proof. pose proof (proj2 (in_domain s) j) as H. rewrite side_domain in H. unfold inside in H. simpl in H. lra. Qed.

Lemma member_whole s x : member x (box_of s) -> lies_in x whole.
Proof. intros H j _. specialize (H j). pose proof (side_in_domain s j). lra. Qed.

(** The point of a region that is nearest to x. *)
Definition nearest (W : region) (x : point) : point :=
  fun j => if (j <? dimension)%nat then clamp (x j) (real (low_end W j)) (real (high_end W j)) else x j.

Lemma nearest_in_both s W x : meets s W -> member x (box_of s) ->
  member (nearest W x) (box_of s) /\ lies_in (nearest W x) W.
Proof.
  intros M H. split; intro j; specialize (M j); specialize (H j); unfold nearest;
    destruct (Nat.ltb_spec j dimension) as [L | L]; try easy; try lia; specialize (M L); intros; by_cases; lra.
Qed.

Lemma meets_at s W x : member x (box_of s) -> lies_in x W -> meets s W.
Proof. intros M H j L. specialize (M j). specialize (H j L). lra. Qed.

Lemma meets_larger s V W : subregion V W = true -> meets s V -> meets s W.
Proof. intros S M. destruct (nearest_in_both s V _ M (lower_corner s)). eauto using meets_at, lies_in_larger. Qed.

(** * Axioms *)

Lemma input_axiom j a b : at_most a (low_end whole j) && at_most (high_end whole j) b = true ->
  always (Facts.Within (Input j) (real a) (real b)).
Proof. intros H s. passed. pose proof (side_in_domain s j). unfold Facts.Within. simpl. lra. Qed.

Lemma domain_axiom W : subregion whole W = true -> always (Facts.Holds (Meets W)).
Proof. intros S s. eapply meets_at, lies_in_larger, member_whole; trivial; apply lower_corner. Qed.

Definition is_cut (W : region) (j : nat) (c γ : number) (below above : region) : bool :=
  at_most (low_end W j) (c + γ) && at_most (c - γ) (high_end W j) &&
  subregion (part_upto W j (c + γ)) below && subregion (part_from W j (c - γ)) above.

Lemma cut_axiom W j c γ below above : is_cut W j c γ below above = true ->
  always (Facts.Cut (Input j) (real c) (real γ) (Meets W) (Meets below) (Meets above)).
Proof.
  unfold is_cut. intros H s M. passed. simpl in *. split.
  - destruct (Rle_lt_dec (real c + real γ) (lo (side (box_of s) j))); [right; lra | left].
    eapply meets_larger; [eassumption |]. intros k L. specialize (M k L). unfold part_upto, update.
    destruct (Nat.eqb_spec k j) as [-> |]; [| easy]. cbn [fst snd]. rewrite real_computed. simpl. by_cases; lra.
  - destruct (Rle_lt_dec (hi (side (box_of s) j)) (real c - real γ)); [right; lra | left].
    eapply meets_larger; [eassumption |]. intros k L. specialize (M k L). unfold part_from, update.
    destruct (Nat.eqb_spec k j) as [-> |]; [| easy]. cbn [fst snd]. rewrite real_computed. simpl. by_cases; lra.
Qed.

(** * Affine functions *)

Record affine := Affine_function { intercept : number; slope : nat -> number }.

Definition affine_at (g : affine) (x : point) : R :=
  fold_right (fun j => Rplus (real (slope g j) * x j)) (real (intercept g)) (seq 0 dimension).

Definition flat (c : number) : affine := Affine_function c (fun _ => zero).
Definition raised (g : affine) (c : number) : affine := Affine_function (computed (intercept g + c)) (slope g).
Definition tilted (g : affine) (j : nat) (w : number) : affine :=
  Affine_function (intercept g) (update (slope g) j (computed (slope g j + w))).
(** g + μ·h *)
Definition combined (g : affine) (μ : number) (h : affine) : affine :=
  Affine_function (intercept g + μ * intercept h) (fun j => slope g j + μ * slope h j)%n.
Definition negated (g : affine) : affine := combined (flat zero) (Lit (-1)) g.

Lemma flat_at c x : affine_at (flat c) x = real c.
Proof. unfold affine_at. induction (seq _ _); simpl in *; lra. Qed.

Lemma raised_at g c x : affine_at (raised g c) x = affine_at g x + real c.
Proof. unfold affine_at. cbn [raised intercept]. rewrite real_computed. induction (seq _ _); simpl in *; lra. Qed.

Lemma combined_at g μ h x : affine_at (combined g μ h) x = affine_at g x + real μ * affine_at h x.
Proof. unfold affine_at. induction (seq _ _); simpl in *; lra. Qed.

Lemma negated_at g x : affine_at (negated g) x = - affine_at g x.
Proof. unfold negated. rewrite combined_at, flat_at. simpl. lra. Qed.

Lemma tilted_at g j w x : (j < dimension)%nat -> affine_at (tilted g j w) x = affine_at g x + real w * x j.
Proof.
  intro L. replace (real w * x j) with (if in_dec Nat.eq_dec j (seq 0 dimension) then real w * x j else 0)
    by (destruct (in_dec _ _ _) as [| []]; [easy | apply in_seq; lia]).
  unfold affine_at. induction (seq_NoDup dimension 0) as [| k l New _ IH]; [simpl; lra |].
  cbn [fold_right]. rewrite IH. cbn [tilted slope]. unfold update.
  destruct (Nat.eqb_spec k j) as [-> |], (in_dec _ j l), (in_dec _ j (_ :: _)) as [In | In]; simpl in In;
    try tauto; rewrite ?real_computed; simpl; lra.
Qed.

Definition highest (g : affine) (W : region) : number :=
  let term j := let w := computed (slope g j) in (w * if at_most zero w then high_end W j else low_end W j)%n in
  fold_right (fun j => Plus (term j)) (intercept g) (seq 0 dimension).

Lemma at_most_highest g W x : lies_in x W -> affine_at g x <= real (highest g W).
Proof.
  intro H. assert (L : forall j, In j (seq 0 dimension) -> (j < dimension)%nat) by (intros j ?%in_seq; lia).
  unfold affine_at, highest. induction (seq _ _) as [| j l IH]; cbn [fold_right real]; [lra |].
  specialize (IH (fun k In => L k (or_intror In))). specialize (H j (L j (or_introl eq_refl))).
  destruct (at_most_spec zero (computed (slope g j))); rewrite real_computed in *; cbn [real] in *; nra.
Qed.

End Regions.
