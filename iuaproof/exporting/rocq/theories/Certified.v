(** To trust this theorem, read Definitions.v and Claim.v. Rocq checks all the rest, from the axioms that the last
    line prints. The Makefile requires them to be the standard library's, and has coqchk check the proof again. *)

Require Import Definitions Claim.
Require Derivation.

Theorem certified : interval_approximates net f domain δ.
Proof. exact Derivation.result. Qed.

Print Assumptions certified.
