(** The axiom of points, and from the last fact to the statement. *)

From Coq Require Import Arith FunctionalExtensionality List Lia Lra QArith Reals.
Require Import Definitions Numbers Forms Rows Regions Cells.
Require Facts.
Open Scope R_scope.

Lemma extremes_exist f B x0 a b :
  member x0 B -> (forall x, member x B -> a <= f x <= b) -> exists l u, extremes f B l u.
Proof.
  intros In Bounded.
  assert (Sup : forall g c, (forall x, member x B -> g x <= c) -> exists u,
            (forall x, member x B -> g x <= u) /\ forall c, (forall x, member x B -> g x <= c) -> u <= c).
  { intros g c H. destruct (completeness (fun y => exists x, member x B /\ y = g x)) as [u [Upper Least]].
    - exists c. intros y (x & ? & ->). auto.
    - eauto.
    - exists u. split; [eauto |]. intros d D. apply Least. intros y (x & ? & ->). auto. }
  destruct (Sup f b) as (u & Upper & Least); [apply Bounded |].
  destruct (Sup (fun x => - f x) (- a)) as (l & Lower & Greatest); [intros x ?%Bounded; lra |].
  exists (- l), u. split; [intros x H; specialize (Upper x H); specialize (Lower x H); lra |].
  intros c d H. split; [| apply Least, H]. enough (l <= - c) by lra. apply Greatest. intros x ?%H. lra.
Qed.

Section Conclusion.
Context {problem : Problem}.

Lemma point_scene s x : member x (box_of s) ->
  exists p : scene, subbox (box_of p) (box_of s) /\ least p = target x /\ greatest p = target x.
Proof.
  intro H. set (P := map (fun j => constant (x j)) (seq 0 (length (box_of s)))).
  assert (L : length P = length (box_of s)) by (subst P; now rewrite map_length, seq_length).
  assert (Side : forall j, side P j = constant (x j)).
  { intro j. unfold side. destruct (le_lt_dec (length P) j).
    - specialize (H j). unfold side in H. rewrite nth_overflow in * by lia. simpl in H. now replace (x j) with 0 by lra.
    - rewrite (nth_indep _ _ (constant (x 0%nat))) by trivial. subst P.
      now rewrite (map_nth (fun j => constant (x j))), seq_nth by lia. }
  assert (Sub : subbox P (box_of s)).
  { split; [exact L |]. intro j. rewrite Side. specialize (H j). unfold inside. simpl. lra. }
  assert (In : subbox P domain).
  { destruct Sub as [? A], (in_domain s) as [? B]. split; [congruence |]. intro j.
    specialize (A j). specialize (B j). unfold inside in *. lra. }
  assert (E : extremes target P (target x) (target x)).
  { split.
    - intros y Y. replace y with x; [lra |]. extensionality j. specialize (Y j). rewrite Side in Y. simpl in Y. lra.
    - intros a b Y. apply Y. intro j. rewrite Side. simpl. lra. }
  now exists (Scene _ _ _ In E).
Qed.

(** The ends of N's bounds serve as the ghosts P and R: its bounds on each point of B lie between them. *)
Definition Low_end (x : form) : form := Ghost (fun s => constant (low s x)) (fun s => Rle_refl _).
Definition High_end (x : form) : form := Ghost (fun s => constant (high s x)) (fun s => Rle_refl _).

Lemma points_axiom i δ : always (Facts.Near (Value i) Range (real δ)) ->
  always (Facts.Points (Value i) Range (real δ) (Low_end (Value i)) (High_end (Value i))).
Proof.
  intros Near s. pose proof (bounds_ordered s (Value i)).
  destruct (proj2 (are_extremes s) (low s (Value i) - real δ) (high s (Value i) + real δ)).
  - intros x (p & Sub & L & U)%point_scene. specialize (Near p).
    destruct (all_bounds_narrow (activation_of net) (rows net) _ _ (N.to_nat i) Sub).
    unfold Facts.Near, ordered, inside in *. simpl in *. unfold values_on in *. lra.
  - unfold Facts.Points. simpl in *. lra.
Qed.

Theorem conclusion δ t a b : always (Facts.Approximates (Value (output net)) Range (real δ)) ->
  stays_in t whole a b = true -> interval_approximates net target domain (real δ).
Proof.
  intros Fact T B Sub.
  destruct (extremes_exist target B (fun j => lo (side B j)) (real a) (real b)) as (l & u & E).
  - intro j. split; [lra | apply Sub].
  - intros x H. apply (stays_in_true _ _ _ _ _ T). intros j _. specialize (H j). pose proof (proj2 Sub j) as In.
    rewrite side_domain in In. unfold inside in In. simpl in In. lra.
  - exists l, u. split; [exact E |]. specialize (Fact (Scene B l u Sub E)).
    unfold Facts.Approximates, inside, propagate in *. simpl in *. unfold values_on in *. simpl in *. lra.
Qed.

End Conclusion.
