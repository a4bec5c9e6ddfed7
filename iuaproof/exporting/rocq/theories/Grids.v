(** The axioms of a grid. They need no vertices here: V is as wide as the lemmas allow, so that it holds each vertex's
    value, and a tree of cases on the ends of B shows what follows from its bounds. *)

From Coq Require Import Arith Bool Classical List Lia Lra QArith Reals.
From Coq Require ClassicalDedekindReals.
Require Import Definitions Numbers Expressions Forms Regions Cells.
Require Facts.
Import ListNotations.
Open Scope R_scope.

Section Grids.
Context {problem : Problem}.

(** V, with the model's bounds ± d if B meets the cell. *)
Definition widened (V : form) (c : cell) (d : number) (s : scene) : interval :=
  let M := Ghost_of (model_of c) in
  if ClassicalDedekindReals.sig_not_dec (meets s (area c))
  then between (Rmin (low s V) (low s M - real d)) (Rmax (high s V) (high s M + real d))
  else bounds s V.

Lemma widened_ordered V c d s : ordered (widened V c d s).
Proof.
  pose proof (bounds_ordered s V). unfold widened, ordered. destruct (ClassicalDedekindReals.sig_not_dec _); trivial.
  cbn [lo hi]. by_cases; lra.
Qed.

Fixpoint Vertices (cells : list (cell * number)) : form :=
  match cells with [] => Range | (c, d) :: rest => Ghost _ (widened_ordered (Vertices rest) c d) end.

Lemma widens_axiom rest c d :
  always (Facts.Widens (Vertices rest) (Vertices ((c, d) :: rest)) (Meets (area c)) (Ghost_of (model_of c)) (real d)).
Proof.
  intro s. unfold Facts.Widens. cbn [Vertices truth]. change (bounds s (Ghost ?g _)) with (g s).
  unfold widened. destruct (ClassicalDedekindReals.sig_not_dec _) as [M%NNPP |]; [| split; left; lra].
  cbn [lo hi]. by_cases; intuition lra.
Qed.

Lemma vertices_hold s cells c d : In (c, d) cells -> meets s (area c) ->
  low s (Vertices cells) <= low s (Ghost_of (model_of c)) - real d /\
  high s (Ghost_of (model_of c)) + real d <= high s (Vertices cells).
Proof.
  intros H M. induction cells as [| [c' d'] rest IH]; [easy |]. cbn [Vertices bounds]. unfold widened.
  destruct H as [[= -> ->] | H%IH], (ClassicalDedekindReals.sig_not_dec _); try easy; simpl in *; by_cases; lra.
Qed.

(** * Families of boxes: the lower corner lies in one region, and the upper corner in another *)

Definition of_family (s : scene) (lows highs : region) : Prop :=
  lies_in (fun j => lo (side (box_of s) j)) lows /\ lies_in (fun j => hi (side (box_of s) j)) highs.

(** The lower end of each member is at most the first of these, and its upper end at least the second. *)
Definition innermost (lows highs : region) : region :=
  fun j => (Min (high_end lows j) (high_end highs j), Max (low_end lows j) (low_end highs j)).

Lemma innermost_true s lows highs j : of_family s lows highs -> (j < dimension)%nat ->
  lo (side (box_of s) j) <= real (low_end (innermost lows highs) j) /\
  real (high_end (innermost lows highs) j) <= hi (side (box_of s) j).
Proof.
  intros [A B] L. specialize (A j L). specialize (B j L). pose proof (side_in_domain s j). simpl in *. by_cases; lra.
Qed.

Fixpoint is_evident (p : proposition) (lows highs : region) : bool :=
  match p with
  | Yes => true
  | Both p q => if is_evident p lows highs then is_evident q lows highs else false
  | Either p q => if is_evident q lows highs then true else is_evident p lows highs
  | From (Input j) c => (j <? dimension)%nat && at_most c (low_end lows j)
  | Upto (Input j) c => (j <? dimension)%nat && at_most (high_end highs j) c
  | _ => false
  end.

Lemma is_evident_true s lows highs p : of_family s lows highs -> is_evident p lows highs = true -> truth s p.
Proof.
  intros [A B]. induction p as [| | p P q Q | p P q Q | [j | | | | | |] c | [j | | | | | |] c |]; simpl; try easy.
  - destruct (is_evident p _ _); [auto | easy].
  - destruct (is_evident q _ _); auto.
  - intros [L%Nat.ltb_lt%A ?]%andb_prop. passed. lra.
  - intros [L%Nat.ltb_lt%B ?]%andb_prop. passed. lra.
Qed.

(** For each member, the model's lower bound is at most this; with [upper], its upper bound is at least this. *)
Definition inner_bound (upper : bool) (M : model) (inner : region) : number :=
  let term t :=
    let z := if xorb upper (at_most zero (weight t)) then low_end inner (axis t) else high_end inner (axis t) in
    (weight t * Min (Max z (start t)) (stop t))%n in
  fold_right (fun t sum => sum + term t)%n (offset M) (model_terms M).

Lemma inner_bound_true s lows highs c : of_family s lows highs ->
  low s (Ghost_of (model_of c)) <= real (inner_bound false (model_of c) (innermost lows highs)) /\
  real (inner_bound true (model_of c) (innermost lows highs)) <= high s (Ghost_of (model_of c)).
Proof.
  intro F. pose proof (fun j => innermost_true s _ _ j F) as Inner. revert Inner. generalize (innermost lows highs).
  intros inner Inner. pose proof (proj1 (fits c)) as T. unfold is_linear_on in T. cbn [bounds Ghost_of].
  unfold model_bounds, inner_bound. induction (model_terms (model_of c)) as [| t ts IH]; [simpl; lra |].
  apply andb_prop in T as [[[L%Nat.ltb_lt%Inner _]%andb_prop _]%andb_prop T%IH]. clear IH.
  cbn [fold_right plus times lo hi real]. set (B := side (box_of s) (axis t)) in *.
  assert (held t (lo B) <= held t (real (low_end inner (axis t)))) by (clear - L; unfold held; by_cases; lra).
  assert (held t (real (high_end inner (axis t))) <= held t (hi B)) by (clear - L; unfold held; by_cases; lra).
  split; apply Rplus_le_compat; try apply T; clear T; fold (clamp) in *;
    destruct (at_most_spec zero (weight t)); cbn [xorb real] in *; unfold held, clamp in *.
  - eapply Rle_trans; [apply Rmin_l | nra].
  - eapply Rle_trans; [apply Rmin_r | nra].
  - eapply Rle_trans; [| apply Rmax_r]; nra.
  - eapply Rle_trans; [| apply Rmax_l]; nra.
Qed.

(** At a leaf, either the proposition is evident, or the cell with this number contradicts what is assumed of V. *)
Inductive family_cases :=
  | Evident | In_cell (k : N)
  | On_low (j : nat) (c : number) (upto from : family_cases)
  | On_high (j : nat) (c : number) (upto from : family_cases).

Fixpoint by_families (cells : list (cell * number)) (test : model -> number -> region -> bool) (p : proposition)
    (t : family_cases) (lows highs : region) : bool :=
  let go := by_families cells test p in
  match t with
  | Evident => is_evident p lows highs
  | In_cell k =>
      match nth_error cells (N.to_nat k) with
      | Some (c, d) =>
          let inner := innermost lows highs in
          each_axis (fun j => at_most (low_end inner j) (high_end (area c) j) &&
                              at_most (low_end (area c) j) (high_end inner j) &&
                              at_most (low_end (area c) j) (high_end (area c) j)) && test (model_of c) d inner
      | None => false
      end
  | On_low j c upto from => go upto (part_upto lows j c) highs && go from (part_from lows j c) highs
  | On_high j c upto from => go upto lows (part_upto highs j c) && go from lows (part_from highs j c)
  end.

Lemma by_families_true s cells test p t : by_families cells test p t whole whole = true ->
  truth s p \/ exists c d lows highs,
    In (c, d) cells /\ meets s (area c) /\ of_family s lows highs /\ test (model_of c) d (innermost lows highs) = true.
Proof.
  assert (F : of_family s whole whole) by (split; intros j _; pose proof (side_in_domain s j); lra).
  revert F. generalize whole at 1 3 as lows. intro lows. generalize whole as highs. revert lows.
  induction t as [| k | j c upto Upto from From | j c upto Upto from From]; cbn [by_families]; intros lows highs F T.
  - left. eauto using is_evident_true.
  - destruct (nth_error _ _) as [[c d] |] eqn:E; [right | easy]. apply andb_prop in T as [M T].
    exists c, d, lows, highs. split; [eapply nth_error_In, E |]. split; [| easy]. intros j L.
    pose proof (innermost_true s _ _ j F L). apply (each_axis_true _ j M) in L. cbv beta in L. passed. lra.
  - apply andb_prop in T as [T T']. destruct F. destruct (Rle_lt_dec (lo (side (box_of s) j)) (real c)) as [| ?%Rlt_le];
      [eapply Upto, T | eapply From, T']; split; auto using lies_upto, lies_from.
  - apply andb_prop in T as [T T']. destruct F. destruct (Rle_lt_dec (hi (side (box_of s) j)) (real c)) as [| ?%Rlt_le];
      [eapply Upto, T | eapply From, T']; split; auto using lies_upto, lies_from.
Qed.

Lemma covered_axiom cells v p t :
  by_families cells (fun M d inner => less (inner_bound false M inner - d) v) p t whole whole = true ->
  always (Facts.Covered (Vertices cells) (real v) p).
Proof.
  intros Test s V.
  destruct (by_families_true s _ _ _ _ Test) as [| (c & d & lows & highs & In & M & F & T)]; [easy | exfalso].
  passed. apply (inner_bound_true _ _ _ c) in F. apply (vertices_hold _ _ _ _ In) in M. cbn [real] in T. lra.
Qed.

Lemma apart_axiom cells v p t :
  by_families cells (fun M d inner => at_most v (inner_bound true M inner + d)) p t whole whole = true ->
  always (Facts.Apart (Vertices cells) (real v) p).
Proof.
  intros Test s V.
  destruct (by_families_true s _ _ _ _ Test) as [| (c & d & lows & highs & In & M & F & T)]; [easy | exfalso].
  passed. apply (inner_bound_true _ _ _ c) in F. apply (vertices_hold _ _ _ _ In) in M. cbn [real] in T. lra.
Qed.

End Grids.
