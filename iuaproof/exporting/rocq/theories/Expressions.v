(** Formulas as data, so that they can be enclosed by computation. *)

From Coq Require Import Reals.
Require Import Definitions Numbers.
Open Scope R_scope.

Inductive unary :=
  | Exp | Ln | Sqrt | Sin | Cos | Tan | Atan | Sinh | Cosh | Absolute
  | Activated (t : activation) | Whole (n : nat) | Fractional (p : number).

Definition apply_unary (φ : unary) (z : R) : R :=
  match φ with
  | Exp => exp z | Ln => ln z | Sqrt => sqrt z | Sin => sin z | Cos => cos z | Tan => tan z | Atan => atan z
  | Sinh => sinh z | Cosh => cosh z | Absolute => Rabs z
  | Activated t => activate t z | Whole n => z ^ n | Fractional p => power z (real p)
  end.

Inductive expression :=
  | Var (i : nat) | Const (c : number) | Pi
  | Sum_of (a b : expression) | Difference (a b : expression) | Product (a b : expression)
  | Quotient (a b : expression) | Larger (a b : expression) | Apply (φ : unary) (a : expression)
  | Assign (i : nat) (a body : expression).

Definition update {A} (x : nat -> A) (i : nat) (v : A) : nat -> A := fun j => if Nat.eqb j i then v else x j.

Fixpoint eval (x : point) (e : expression) : R :=
  match e with
  | Var i => x i
  | Const c => real c
  | Pi => PI
  | Sum_of a b => eval x a + eval x b
  | Difference a b => eval x a - eval x b
  | Product a b => eval x a * eval x b
  | Quotient a b => eval x a / eval x b
  | Larger a b => Rmax (eval x a) (eval x b)
  | Apply φ a => apply_unary φ (eval x a)
  | Assign i a body => eval (update x i (eval x a)) body
  end.

(** Advice on how to divide a box so that enclosures are tight. *)
Inductive refinement := Piece | Halve (axis : nat) (below above : refinement).
