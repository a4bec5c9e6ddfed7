(** The axiom of curves: a sum of clamps U tells the two sides of a level of f apart. *)

From Coq Require Import Arith Bool List Lra QArith Reals.
Require Import Definitions Numbers Expressions Forms Regions Cells.
Require Facts.
Import ListNotations.
Open Scope R_scope.

Section Curves.
Context {problem : Problem}.

(** That h ≥ 0 on W wherever g > 0, since −h + μ·g ≤ 0 there for some μ ≥ 0. One of the ratios of slopes is the best. *)
Definition follows (g h : affine) (W : region) : bool :=
  let ratio j := computed (Abs (slope h j / slope g j)) in
  existsb (fun μ => at_most zero μ && at_most (highest (combined (negated h) μ g) W) zero)
          (zero :: map ratio (seq 0 dimension)).

Lemma follows_true g h W x : follows g h W = true -> lies_in x W -> affine_at g x > 0 -> affine_at h x >= 0.
Proof.
  intros (μ & _ & T)%existsb_exists H G. passed. pose proof (at_most_highest (combined (negated h) μ g) _ _ H) as Top.
  rewrite combined_at, negated_at in Top. cbn [real] in *. nra.
Qed.

(** Tests both sides of a plane, or the one side on which W lies. *)
Definition on_sides (j : nat) (c : number) (below above : region -> bool) (W : region) : bool :=
  if at_most (high_end W j) c then below W
  else if at_most c (low_end W j) then above W
  else if below (part_upto W j c) then above (part_from W j c) else false.

Lemma on_sides_true j c below above W x : on_sides j c below above W = true -> lies_in x W -> (j < dimension)%nat ->
  exists V, lies_in x V /\ (x j <= real c /\ below V = true \/ real c <= x j /\ above V = true).
Proof.
  unfold on_sides. intros T H L. pose proof (H j L).
  destruct (at_most_spec (high_end W j) c); [exists W; intuition lra |].
  destruct (at_most_spec c (low_end W j)); [exists W; intuition lra |]. destruct (below _) eqn:E; [| easy].
  destruct (Rle_lt_dec (x j) (real c)) as [| ?%Rlt_le]; eauto 6 using lies_upto, lies_from.
Qed.

(** The same for h + sign·Σ terms, which is affine between the ends of the terms. *)
Fixpoint follows_terms (g : affine) (sign : number) (ts : list clamped) (h : affine) (W : region) : bool :=
  match ts with
  | [] => if at_most (highest g W) zero then true else follows g h W
  | Clamped j w a b :: ts =>
      let rest := follows_terms g sign ts in
      if (j <? dimension)%nat && at_most a b
      then on_sides j a (fun V => rest (raised h (sign * w * a)) V)
             (on_sides j b (fun V => rest (tilted h j (sign * w)) V) (fun V => rest (raised h (sign * w * b)) V)) W
      else false
  end.

Lemma follows_terms_true g sign x ts : affine_at g x > 0 -> forall h W,
  follows_terms g sign ts h W = true -> lies_in x W -> affine_at h x + real sign * model_at (Model zero ts) x >= 0.
Proof.
  intro G. unfold model_at. induction ts as [| [j w a b] ts IH]; cbn [follows_terms]; intros h W T H.
  - pose proof (at_most_highest g _ _ H). destruct (at_most_spec (highest g W) zero); [cbn [real] in *; lra |].
    pose proof (follows_true _ _ _ _ T H G). simpl. lra.
  - destruct (_ && _) eqn:E; [| easy]. apply andb_prop in E as [L%Nat.ltb_lt ?]. passed.
    apply (on_sides_true _ _ _ _ _ x) in T as (V & In_V & [[? T] | [? T]]); trivial;
      [| apply (on_sides_true _ _ _ _ _ x) in T as (U & In_U & [[? T] | [? T]]); trivial];
      apply IH in T; trivial; rewrite ?raised_at, ?tilted_at in T by trivial; simpl in *;
      unfold held at 2; simpl; [replace (clamp _ _ _) with (real a) | replace (clamp _ _ _) with (x j)
                               | replace (clamp _ _ _) with (real b)]; try lra; by_cases; lra.
Qed.

(** At most sign·Σ terms on W. *)
Definition lowest_terms (sign : number) (ts : list clamped) (W : region) : number :=
  let term t :=
    let w := computed (sign * weight t) in
    let z := if at_most zero w then low_end W (axis t) else high_end W (axis t) in
    (w * Min (Max z (start t)) (stop t))%n in
  fold_right (fun t => Plus (term t)) zero ts.

Lemma at_least_lowest sign ts W x : forallb (fun t => axis t <? dimension)%nat ts = true -> lies_in x W ->
  real (lowest_terms sign ts W) <= real sign * model_at (Model zero ts) x.
Proof.
  unfold model_at, lowest_terms. intros T H. induction ts as [| t ts IH]; [simpl; lra |].
  apply andb_prop in T as [L%Nat.ltb_lt%H T%IH]. clear IH. cbn [fold_right model_terms offset real] in *.
  assert (held t (real (low_end W (axis t))) <= held t (x (axis t)) <= held t (real (high_end W (axis t))))
    by (clear - L; unfold held; by_cases; lra).
  destruct (at_most_spec zero (computed (sign * weight t))); rewrite real_computed in *; cbn [real] in *;
    unfold held, clamp in *; nra.
Qed.

(** That sign·U ≥ r on W wherever sign·(f − c) > e. *)
Definition divides (t : tiling) (W : region) (U : model) (c e r sign : number) : bool :=
  on_parts (fun cell V =>
    let g := combined (flat (computed (error cell - e - sign * c))) sign (linear (model_of cell)) in
    if at_most (highest g V) zero then true
    else if forallb (fun t => axis t <? dimension)%nat (model_terms U) &&
            at_most r (sign * offset U + lowest_terms sign (model_terms U) V) then true
    else follows_terms g sign (model_terms U) (flat (sign * offset U - r)) V) t W.

Lemma divides_true t W U c e r sign x : divides t W U c e r sign = true -> lies_in x W ->
  real sign = 1 \/ real sign = -1 -> real sign * (target x - real c) > real e -> real sign * model_at U x >= real r.
Proof.
  intros T (cell & V & Test & H & E)%(on_parts_true _ _ _ _ T) Sign Far. cbv beta zeta in Test.
  set (g := combined _ _ _) in Test. assert (G : affine_at g x > 0).
  { subst g. rewrite combined_at, flat_at, real_computed. cbn [real]. destruct Sign as [S | S]; rewrite S in *; lra. }
  pose proof (at_most_highest g _ _ H). destruct (at_most_spec (highest g V) zero); [cbn [real] in *; lra |].
  replace (model_at U x) with (real (offset U) + model_at (Model zero (model_terms U)) x)
    by (clear; unfold model_at; simpl; induction (model_terms U); simpl; lra).
  destruct (_ && _) eqn:Plain.
  - apply andb_prop in Plain as [Axes ?]. passed. pose proof (at_least_lowest sign _ _ _ Axes H). cbn [real] in *. lra.
  - apply (follows_terms_true _ _ x) in Test; trivial. rewrite flat_at in Test. cbn [real] in Test. lra.
Qed.

Lemma divides_axiom t W U c e r :
  is_confined U W && divides t W U c e r one && divides t W U c e r (Lit (-1)) = true ->
  always (Facts.Divides (Meets W) Range (Ghost_of U) (real c) (real e) (real r)).
Proof.
  intros [[C High]%andb_prop Low]%andb_prop s M. simpl. split; intro Far.
  - destruct (attained s _ _ false C M) as (x & B%(are_extremes s) & H & <-).
    apply (divides_true _ _ _ _ _ _ _ x High) in H; simpl in *; lra.
  - destruct (attained s _ _ true C M) as (x & B%(are_extremes s) & H & <-).
    apply (divides_true _ _ _ _ _ _ _ x Low) in H; simpl in *; lra.
Qed.

End Curves.
