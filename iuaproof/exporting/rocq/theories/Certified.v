(** To trust this theorem, read Definitions.v and Claim.v. Rocq checks all the rest. *)

Require Import Definitions Claim.
Require Derivation.

Theorem certified : interval_approximates net f domain δ.
Proof. exact Derivation.result. Qed.

Print Assumptions certified.
