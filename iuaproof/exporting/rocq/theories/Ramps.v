(** The axiom of ramps: r(v) = bias + Σ weight·t(gain·v + shift) follows the clamp of v to [0, 1]. *)

From Coq Require Import Bool List Lia Lra QArith Reals.
Require Import Definitions Numbers Expressions Enclosure Forms Rows.
Require Facts.
Import ListNotations.
Open Scope R_scope.

Record ramp_unit := Unit { unit_weight : number; gain : number; unit_shift : number }.
Record ramp := Ramp { height : number; ramp_bias : number; units : list ramp_unit }.

Section Ramps.
Context {problem : Problem} {known_sizes : Sizes}.

Definition ramp_at (r : ramp) (v : R) : R :=
  let term u := real (unit_weight u) * squashed (real (height r)) (real (gain u) * v + real (unit_shift u)) in
  fold_right (fun u => Rplus (term u)) (real (ramp_bias r)) (units r).

Definition squashed_expression (h : number) (z : expression) : expression :=
  let t := Apply (Activated (activation_of net)) in
  match activation_of net with ReLU => t (Difference (Const h) (t (Difference (Const zero) z))) | _ => t z end.

(** r(v + lag) − v *)
Definition ripple_expression (r : ramp) (lag : number) : expression :=
  let argument u := Sum_of (Product (Const (gain u)) (Var 0)) (Const (gain u * lag + unit_shift u)) in
  let term u := Product (Const (unit_weight u)) (squashed_expression (height r) (argument u)) in
  Difference (fold_right (fun u => Sum_of (term u)) (Const (ramp_bias r)) (units r)) (Var 0).

Lemma ripple_at r lag v : eval (fun _ => v) (ripple_expression r lag) = ramp_at r (v + real lag) - v.
Proof.
  unfold ripple_expression, ramp_at. cbn [eval]. f_equal. induction (units r) as [| u us IH]; [easy |].
  cbn [fold_right eval]. rewrite IH. do 2 f_equal. unfold squashed_expression, squashed.
  destruct (activation_of net); simpl; [do 3 f_equal | f_equal ..]; ring.
Qed.

Definition is_rising (r : ramp) : bool := forallb (fun u => less zero (unit_weight u) && less zero (gain u)) (units r).
Definition with_all_at (r : ramp) (t : number) : number :=
  fold_right (fun u => Plus (unit_weight u * t)) (ramp_bias r) (units r).

Lemma ramp_rises r a b : is_rising r = true -> a <= b ->
  real (with_all_at r squashed_min) <= ramp_at r a <= ramp_at r b /\
  ramp_at r b <= real (with_all_at r (squashed_max (height r))).
Proof.
  unfold is_rising, with_all_at, ramp_at. intros T L. induction (units r) as [| u us IH]; [simpl; lra |].
  apply andb_prop in T as [? T%IH]. passed. cbn [fold_right real] in *.
  set (za := real (gain u) * a + _). set (zb := real (gain u) * b + _). assert (Z : za <= zb) by (subst za zb; nra).
  apply (squashed_rises (real (height r))) in Z.
  pose proof (squashed_range (height r) za). pose proof (squashed_range (height r) zb). clear IH. nra.
Qed.

Definition follows_clamp (r : ramp) (lag e : number) : Prop :=
  is_rising r = true /\ forall v, clamp (v - real lag) 0 1 - real e <= ramp_at r v <= clamp (v + real lag) 0 1 + real e.

(** It is enclosed where the clamp rises. Farther out, it lies between its value at the end and its extreme. *)
Lemma ripple r lag e :
  is_rising r && at_most (Opposite e) (with_all_at r squashed_min) &&
  at_most (with_all_at r (squashed_max (height r))) (one + e) &&
  encloses (ripple_expression r lag) [(zero, one)] (Opposite e) (Lit 2 + e) Piece &&
  encloses (ripple_expression r (Opposite lag)) [(zero, one)] (Lit (-2) - e) e Piece = true ->
  follows_clamp r lag e.
Proof.
  intros [[[[Rising Min]%andb_prop Max]%andb_prop Low]%andb_prop High]%andb_prop. passed. split; [easy |]. intro v.
  assert (Unit : forall z j, (j < 1)%nat -> real (fst (nth j [(zero, one)] (zero, zero))) <= clamp z 0 1
                                            <= real (snd (nth j [(zero, one)] (zero, zero)))).
  { intros z [|] ?; [simpl; clear; by_cases; lra | lia]. }
  pose proof (encloses_true _ _ _ _ _ Low _ (Unit (v - real lag))) as L.
  pose proof (encloses_true _ _ _ _ _ High _ (Unit (v + real lag))) as H. rewrite ripple_at in L, H.
  pose proof (ramp_rises r v v Rising (Rle_refl v)). cbn [real] in *. clear Low High Unit. split.
  - destruct (Rle_dec (v - real lag) 0); [clear L H; by_cases; lra |].
    pose proof (ramp_rises r (clamp (v - real lag) 0 1 + real lag) v Rising ltac:(clear - n; by_cases; lra)). lra.
  - destruct (Rle_dec 1 (v + real lag)); [clear L H; by_cases; lra |].
    pose proof (ramp_rises r v (clamp (v + real lag) 0 1 + (0 - real lag)) Rising ltac:(clear - n; by_cases; lra)). lra.
Qed.

(** The ramp on X, given the numbers of its units' values. *)
Fixpoint ramp_form (b : number) (us : list ramp_unit) (values : list N) : form :=
  match us, values with
  | u :: us, i :: values => Add (Scale (Value i) (unit_weight u)) (ramp_form b us values)
  | _, _ => Shift Zero b
  end.

Fixpoint are_units (h : number) (X : form) (drift : number) (us : list ramp_unit) (values : list N) : bool :=
  match us, values with
  | u :: us, i :: values =>
      is_unit h i (Shift (Scale X (gain u)) (unit_shift u)) (gain u * drift) && are_units h X drift us values
  | [], _ => true
  | _, [] => false
  end.

Definition Ramp_of (r : ramp) : list N -> form := ramp_form (ramp_bias r) (units r).

Lemma ramp_axiom r lag e (F : follows_clamp r lag e) X values d :
  at_most lag d && are_units (height r) X (d - lag) (units r) values = true ->
  always (Facts.Ramp X (Ramp_of r values) (real d) (real e)).
Proof.
  intros [Drift%at_most_true U]%andb_prop s. destruct F as [Rising F]. set (p := real d - real lag).
  assert (ramp_at r (low s X - p) <= low s (Ramp_of r values) /\ high s (Ramp_of r values) <= ramp_at r (high s X + p)).
  { clear F. unfold ramp_at, Ramp_of, is_rising in *. revert values U.
    induction (units r) as [| u us IH]; intros [| i values] U; try easy; [simpl; lra .. |].
    apply andb_prop in Rising as [? Rising], U as [Unit U%(IH Rising)]. passed. clear IH.
    apply (is_unit_true s) in Unit as (a & b & E & Near). cbn [ramp_form fold_right].
    change (bounds s (Add (Scale ?v ?w) ?rest)) with (plus (times (real w) (bounds s v)) (bounds s rest)).
    cbn [bounds real] in Near, H, H0. rewrite times_rising in * by (apply bounds_ordered || lra).
    rewrite E. rewrite Rmax_left in Near by nra. cbn [plus constant lo hi] in *. fold p in Near.
    pose proof (squashed_rises (real (height r)) (real (gain u) * (low s X - p) + real (unit_shift u)) a ltac:(lra)).
    pose proof (squashed_rises (real (height r)) b (real (gain u) * (high s X + p) + real (unit_shift u)) ltac:(lra)).
    clear Near. nra. }
  pose proof (F (low s X - p)) as [Lo _]. pose proof (F (high s X + p)) as [_ Hi]. unfold Facts.Ramp, clamp in *.
  replace (low s X - real d) with (low s X - p - real lag) by (subst p; ring).
  replace (high s X + real d) with (high s X + p + real lag) by (subst p; ring). lra.
Qed.

End Ramps.
