(** Tactics for the generated derivation. *)

From Coq Require Import Lra QArith Reals.
From Interval Require Import Tactic.
Require Import Definitions Numbers Expressions Forms.
Require Facts.
Open Scope R_scope.

Notation checked := (ltac:(run)) (only parsing).

(** Leaves the real numbers and functions as one would write them. *)
Ltac unfold_data term :=
  eval cbv -[Rplus Rminus Rmult Rdiv Ropp Rinv Rle Rge Rlt Rgt IZR pow Rmin Rmax Rabs exp ln sqrt sin cos tan atan sinh
             cosh tanh PI relu sigmoid power] in term.
Ltac unfold_goal := match goal with |- ?goal => let plain := unfold_data goal in change plain end.

(** The activation's values at ±D, and its extremes. *)
Ltac tails :=
  let s := fresh in intro s; unfold Facts.Tails; clear s;
  unfold_goal; rewrite ?tanh_sigmoid; unfold sigmoid;
  repeat split; first [by_cases; lra | interval with (i_prec 128)].

(** Two polynomials in the same parts. [field] divides only by constants here. *)
Ltac same_polynomial := intro; unfold_goal; field.
