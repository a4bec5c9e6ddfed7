(** The axioms of evidence: what cells with proved models say of f on a box. *)

From Coq Require Import Arith Bool List Lia Lra QArith Reals.
Require Import Definitions Numbers Expressions Enclosure Forms Regions.
Require Facts.
Import ListNotations.
Open Scope R_scope.

(** The term weight·clamp(x_axis, start, stop). *)
Record clamped := Clamped { axis : nat; weight : number; start : number; stop : number }.
Record model := Model { offset : number; model_terms : list clamped }.

Definition with_term (M : model) (t : clamped) : model := Model (offset M) (t :: model_terms M).
Definition held (t : clamped) (z : R) : R := clamp z (real (start t)) (real (stop t)).

Definition model_at (M : model) (x : point) : R :=
  fold_right (fun t sum => sum + real (weight t) * held t (x (axis t))) (real (offset M)) (model_terms M).

Definition model_bounds (M : model) (B : box) : interval :=
  let term t := times (real (weight t)) (between (held t (lo (side B (axis t)))) (held t (hi (side B (axis t))))) in
  fold_right (fun t sum => plus sum (term t)) (constant (real (offset M))) (model_terms M).

Lemma model_ordered M B : ordered (model_bounds M B).
Proof.
  unfold model_bounds, ordered. induction (model_terms M); simpl in *; [lra |].
  apply Rplus_le_compat; [assumption | apply Rminmax].
Qed.

Section Cells.
Context {problem : Problem}.

Definition Ghost_of (M : model) : form := Ghost _ (fun s => model_ordered M (box_of s)).

Lemma offset_axiom c : always (Facts.Within (Ghost_of (Model c [])) (real c) (real c)).
Proof. intro s. unfold Facts.Within. simpl. lra. Qed.

Lemma extends_axiom M j w a b γ :
  always (Facts.Extends (Ghost_of M) (Ghost_of (with_term M (Clamped j w (a - γ) (b + γ)))) (Input j)
                        (real w) (real a) (real b) (real γ)).
Proof. now split. Qed.

(** * A model takes its bounds at points of B in a region, if it is monotone along each axis and flat outside *)

Definition rises (M : model) (j : nat) : bool :=
  existsb (fun t => (axis t =? j)%nat && less zero (weight t)) (model_terms M).

Definition is_confined (M : model) (W : region) : bool :=
  forallb (fun t =>
    let j := axis t in
    (j <? dimension)%nat && (if rises M j then at_most zero (weight t) else at_most (weight t) zero) &&
    at_most (low_end W j) (Max (start t) (low_end whole j)) && at_most (Min (stop t) (high_end whole j)) (high_end W j))
    (model_terms M).

Lemma attained s M W (upper : bool) : is_confined M W = true -> meets s W ->
  exists x, member x (box_of s) /\ lies_in x W /\ model_at M x = (if upper then hi else lo) (model_bounds M (box_of s)).
Proof.
  intros C Meets. set (corner j := (if eqb upper (rises M j) then hi else lo) (side (box_of s) j)).
  assert (In_B : member corner (box_of s)).
  { intro j. pose proof (side_in_domain s j). unfold corner. destruct (eqb _ _); lra. }
  exists (nearest W corner). do 2 (split; [now apply (nearest_in_both s) |]).
  unfold is_confined in C. unfold model_at, model_bounds.
  induction (model_terms M) as [| t ts IH]; [now destruct upper |].
  apply andb_prop in C as [[[[Axis Sign]%andb_prop ?]%andb_prop ?]%andb_prop C]. passed.
  cbn [fold_right]. rewrite (IH C). pose proof (side_in_domain s (axis t)).
  replace (held t (nearest W corner (axis t))) with (held t (corner (axis t))).
  - assert (O : ordered (between (held t (lo (side (box_of s) (axis t)))) (held t (hi (side (box_of s) (axis t)))))).
    { unfold ordered, held. simpl. clear - H1. by_cases; lra. }
    unfold corner. destruct (rises M (axis t)); passed; [rewrite times_rising | rewrite times_falling]; trivial;
      now destruct upper.
  - unfold nearest, held. rewrite Axis. specialize (In_B (axis t)). apply Nat.ltb_lt, Meets in Axis. clear IH C Sign.
    simpl in *. by_cases; lra.
Qed.

(** * Cells *)

(** The model without its clamps. *)
Definition linear (M : model) : affine :=
  fold_right (fun t g => tilted g (axis t) (weight t)) (flat (offset M)) (model_terms M).

Definition is_linear_on (M : model) (W : region) : bool :=
  forallb (fun t => (axis t <? dimension)%nat && at_most (start t) (low_end W (axis t)) &&
                    at_most (high_end W (axis t)) (stop t)) (model_terms M).

Lemma linear_at M W x : is_linear_on M W = true -> lies_in x W -> model_at M x = affine_at (linear M) x.
Proof.
  unfold is_linear_on, model_at, linear. intros T H. induction (model_terms M) as [| t ts IH]; cbn [fold_right].
  - now rewrite flat_at.
  - apply andb_prop in T as [[[L%Nat.ltb_lt ?]%andb_prop ?]%andb_prop T]. passed. specialize (H _ L).
    rewrite tilted_at, IH by trivial. unfold held, clamp. rewrite Rmax_left, Rmin_left; lra.
Qed.

Definition affine_expression (g : affine) : expression :=
  fold_right (fun j => Sum_of (Product (Const (slope g j)) (Var j))) (Const (intercept g)) (seq 0 dimension).

Definition encloses_on (e : expression) (W : region) := encloses e (map W (seq 0 dimension)).

Lemma encloses_on_true e W a b r x : encloses_on e W a b r = true -> lies_in x W -> real a <= eval x e <= real b.
Proof.
  intros E H. apply (encloses_true _ _ _ _ _ E). intro j. rewrite map_length, seq_length. intro L.
  rewrite (nth_indep _ _ (W 0%nat)), map_nth, seq_nth by now rewrite ?map_length, ?seq_length. now apply H.
Qed.

(** f is within e of the model on the region. *)
Definition fit (W : region) (M : model) (e : number) : Prop :=
  is_linear_on M W = true /\ forall x, lies_in x W -> - real e <= target x - affine_at (linear M) x <= real e.

Lemma evidence W M e r :
  is_linear_on M W && encloses_on (Difference formula (affine_expression (linear M))) W (Opposite e) e r = true ->
  fit W M e.
Proof.
  intros [L E]%andb_prop. split; [exact L |]. intros x H. apply (encloses_on_true _ _ _ _ _ x E) in H.
  cbn [eval real] in H. replace (affine_at _ x) with (eval x (affine_expression (linear M))); [unfold target; lra |].
  clear. unfold affine_expression, affine_at. induction (seq _ _); simpl; congruence.
Qed.

(** [area] is the widened cell. *)
Record cell := Cell { area : region; model_of : model; error : number; fits : fit area model_of error }.

Lemma fits_axiom c W : subregion W (area c) && is_confined (model_of c) (area c) = true ->
  always (Facts.Fits (Meets W) Range (Ghost_of (model_of c)) (real (error c))).
Proof.
  intros [S C]%andb_prop s M%(meets_larger _ _ _ S). destruct (fits c) as [L F].
  destruct (attained s _ _ false C M) as (x & Bx & Wx & Lo), (attained s _ _ true C M) as (y & By & Wy & Hi).
  rewrite (linear_at _ _ _ L Wx) in Lo. rewrite (linear_at _ _ _ L Wy) in Hi.
  apply (are_extremes s) in Bx, By. apply F in Wx, Wy. simpl. lra.
Qed.

(** * Tilings *)

Inductive tiling := Tile (c : cell) | Divided (j : nat) (c γ : number) (below above : tiling).

(** Whether a test passes on parts that cover W, each inside a cell. Widened cells overlap by γ about a cut. *)
Fixpoint on_parts (test : cell -> region -> bool) (t : tiling) (W : region) : bool :=
  match t with
  | Tile c => if subregion W (area c) then test c W else false
  | Divided j c γ below above =>
      if if at_most (high_end W j) (c + γ) then on_parts test below W else false then true
      else if at_most (c - γ) (low_end W j) then on_parts test above W
      else if at_most zero γ && on_parts test below (part_upto W j (c + γ))
           then on_parts test above (part_from W j (c - γ)) else false
  end.

Lemma on_parts_true test t x : forall W, on_parts test t W = true -> lies_in x W ->
  exists c V, test c V = true /\ lies_in x V /\
              - real (error c) <= target x - affine_at (linear (model_of c)) x <= real (error c).
Proof.
  induction t as [c | j c γ below Below above Above]; cbn [on_parts]; intros W T H.
  - destruct (subregion _ _) eqn:S; [| easy]. exists c, W. do 2 (split; trivial). eapply fits, lies_in_larger; eauto.
  - destruct (if at_most (high_end W j) _ then _ else _) eqn:E; [destruct (at_most _ _); [eauto | easy] |].
    destruct (at_most (c - γ) _); [eauto |]. destruct (_ && _) eqn:Both; [| easy]. passed. simpl in *.
    destruct (Rle_dec (x j) (real c)); [eapply Below, lies_upto | eapply Above, lies_from]; eauto; simpl; lra.
Qed.

Definition stays_in (t : tiling) (W : region) (a b : number) : bool :=
  on_parts (fun c V => let g := linear (model_of c) in
                       at_most (highest (negated g) V + error c) (Opposite a) && at_most (highest g V + error c) b) t W.

Lemma stays_in_true t W a b x : stays_in t W a b = true -> lies_in x W -> real a <= target x <= real b.
Proof.
  intros T (c & V & Test & H & E)%(on_parts_true _ _ _ _ T). cbv beta zeta in Test. passed.
  pose proof (at_most_highest (linear (model_of c)) _ _ H).
  pose proof (at_most_highest (negated (linear (model_of c))) _ _ H). rewrite negated_at in *. cbn [real] in *. lra.
Qed.

Lemma within_axiom t a b : stays_in t whole a b = true -> always (Facts.Within Range (real a) (real b)).
Proof.
  intros T s. destruct (proj2 (are_extremes s) (real a) (real b)); [| split; simpl; lra].
  eauto using stays_in_true, member_whole.
Qed.

Lemma reaches_axiom t W a b : stays_in t W a b = true -> always (Facts.Reaches (Meets W) Range (real a) (real b)).
Proof.
  intros T s M. destruct (nearest_in_both s W _ M (lower_corner s)) as [B H].
  apply (are_extremes s) in B. apply (stays_in_true _ _ _ _ _ T) in H. simpl. lra.
Qed.

End Cells.
