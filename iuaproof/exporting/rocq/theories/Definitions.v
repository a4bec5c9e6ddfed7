(** What the theorem [certified] means. Numbers of definitions refer to Wang, Albarghouthi, Prakriya and Jha,
    "Interval Universal Approximation for Neural Networks".

    All arithmetic here is that of the real numbers. Evaluation in floating point is outside the theorem.
    So is that f is defined in the usual sense: the standard library gives /, ln, sqrt and tan a value everywhere. *)

From Coq Require Import List QArith Reals.
Import ListNotations.
Open Scope R_scope.

(** * Boxes *)

Record interval := between { lo : R; hi : R }.
Definition inside (a b : interval) : Prop := lo b <= lo a /\ hi a <= hi b.

(** Coordinates count from 0, and those past the last side of a box are 0. *)
Definition point := nat -> R.
Definition box := list interval.
Definition side (B : box) (j : nat) : interval := nth j B (between 0 0).
Definition member (x : point) (B : box) : Prop := forall j, lo (side B j) <= x j <= hi (side B j).
Definition subbox (B C : box) : Prop :=
  length B = length C /\ forall j, lo (side B j) <= hi (side B j) /\ inside (side B j) (side C j).

(** * Functions that the standard library lacks *)

Definition relu (z : R) : R := Rmax z 0.
Definition sigmoid (z : R) : R := 1 / (1 + exp (- z)).
(** z^p for a fraction p. The library's [Rpower] is 1 at z = 0. *)
Definition power (z p : R) : R := if Rlt_dec 0 z then Rpower z p else 0.

(** * Networks (Definition 2.1) *)

Inductive activation := ReLU | Sigmoid | Tanh.
Definition activate (t : activation) : R -> R :=
  match t with ReLU => relu | Sigmoid => sigmoid | Tanh => tanh end.

(** A network's values are numbered from 0: its inputs, and then its rows. A row is bias + Σ weight·value, over its
    terms (number of a value, weight). A neuron also applies the activation. *)
Inductive kind := Neuron | Affine.
Record row := Row { kind_of : kind; bias : Q; terms : list (N * Q) }.
Record network := Network { activation_of : activation; rows : list row; output : N }.

(** * Interval propagation *)

(** Definition 3.1. *)
Definition constant (c : R) : interval := between c c.
Definition plus (a b : interval) : interval := between (lo a + lo b) (hi a + hi b).
Definition times (c : R) (a : interval) : interval :=
  between (Rmin (c * lo a) (c * hi a)) (Rmax (c * lo a) (c * hi a)).
(** Definition 3.2. None of the three activations ever decreases. *)
Definition through (t : activation) (a : interval) : interval := between (activate t (lo a)) (activate t (hi a)).

(** A row's bounds, from those of the values before it. *)
Definition row_bounds (t : activation) (values : box) (r : row) : interval :=
  let add_term '(i, w) := plus (times (Q2R w) (side values (N.to_nat i))) in
  let sum := fold_right add_term (constant (Q2R (bias r))) (terms r) in
  match kind_of r with Neuron => through t sum | Affine => sum end.

Definition all_bounds (t : activation) (rs : list row) (B : box) : box :=
  fold_left (fun values r => values ++ [row_bounds t values r]) rs B.

(** N#(B). *)
Definition propagate (net : network) (B : box) : interval :=
  side (all_bounds (activation_of net) (rows net) B) (N.to_nat (output net)).

(** * The claim *)

(** l and u are the infimum and the supremum of f on B. For a continuous f, they are its minimum and maximum. *)
Definition extremes (f : point -> R) (B : box) (l u : R) : Prop :=
  (forall x, member x B -> l <= f x <= u) /\
  (forall a b, (forall x, member x B -> a <= f x <= b) -> a <= l /\ u <= b).

(** Definition 3.6: [l + δ, u − δ] ⊆ N#(B) ⊆ [l − δ, u + δ]. Its two inequalities for the first inclusion are
    claimed even where l + δ > u − δ. *)
Definition interval_approximates (net : network) (f : point -> R) (C : box) (δ : R) : Prop :=
  forall B, subbox B C -> exists l u,
    extremes f B l u /\
    inside (between (l + δ) (u - δ)) (propagate net B) /\
    inside (propagate net B) (between (l - δ) (u + δ)).
