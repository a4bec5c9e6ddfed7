(** Exact numbers. Each is a real number in a statement, and a rational in a computation. *)

From Coq Require Import Bool List Lra QArith Qminmax Qreals Reals.
From Bignums Require Import BigQ.
Open Scope R_scope.

Inductive number :=
  | Lit (q : Q) | Computed (q : bigQ)
  | Plus (a b : number) | Minus (a b : number) | Times (a b : number) | Over (a b : number)
  | Min (a b : number) | Max (a b : number).

Declare Scope number_scope.
Delimit Scope number_scope with n.
Bind Scope number_scope with number.
Infix "+" := Plus : number_scope.
Infix "-" := Minus : number_scope.
Infix "*" := Times : number_scope.
Infix "/" := Over : number_scope.
Notation zero := (Lit 0).
Notation one := (Lit 1).
Notation Opposite a := (Minus zero a).
Notation Abs a := (Max a (Opposite a)).

(** A literal unfolds to just what one would write, such as 3 or -1/2. *)
Fixpoint real (n : number) : R :=
  match n with
  | Lit (p # 1) => IZR p
  | Lit (p # q) => IZR p / IZR (Zpos q)
  | Computed q => Q2R (BigQ.to_Q q)
  | Plus a b => real a + real b
  | Minus a b => real a - real b
  | Times a b => real a * real b
  | Over a b => real a / real b
  | Min a b => Rmin (real a) (real b)
  | Max a b => Rmax (real a) (real b)
  end.

Fixpoint exact (n : number) : bigQ :=
  match n with
  | Lit q => BigQ.of_Q q
  | Computed q => q
  | Plus a b => BigQ.add (exact a) (exact b)
  | Minus a b => BigQ.sub (exact a) (exact b)
  | Times a b => BigQ.mul (exact a) (exact b)
  | Over a b => BigQ.div (exact a) (exact b)
  | Min a b => BigQ.min (exact a) (exact b)
  | Max a b => BigQ.max (exact a) (exact b)
  end.

Definition rational (n : number) : Q := BigQ.to_Q (exact n).

Lemma real_literal q : real (Lit q) = Q2R q.
Proof. destruct q as [p [q | q |]]; try reflexivity. unfold Q2R; simpl. field. Qed.

Lemma Q2R_inverse q : Q2R (/ q) = / Q2R q.
Proof.
  destruct (Qeq_dec q 0) as [E | E]; [| now apply Q2R_inv].
  rewrite (Qeq_eqR _ _ E), (Qeq_eqR (/ q) 0), RMicromega.Q2R_0, Rinv_0; [| rewrite E]; reflexivity.
Qed.

Lemma real_rational n : real n = Q2R (rational n).
Proof.
  unfold rational. induction n as [q | q | a A b B | a A b B | a A b B | a A b B | a A b B | a A b B];
    [rewrite real_literal | cbn [real exact]; rewrite ?A, ?B ..].
  - apply Qeq_eqR. symmetry. apply BigQ.spec_of_Q.
  - reflexivity.
  - now rewrite (Qeq_eqR _ _ (BigQ.spec_add _ _)), Q2R_plus.
  - now rewrite (Qeq_eqR _ _ (BigQ.spec_sub _ _)), Q2R_minus.
  - now rewrite (Qeq_eqR _ _ (BigQ.spec_mul _ _)), Q2R_mult.
  - rewrite (Qeq_eqR _ _ (BigQ.spec_div _ _)). unfold Qdiv. now rewrite Q2R_mult, Q2R_inverse.
  - rewrite (Qeq_eqR _ _ (BigQ.spec_min _ _)).
    destruct (Q.min_spec_le (BigQ.to_Q (exact a)) (BigQ.to_Q (exact b))) as [[L E] | [L E]];
      rewrite (Qeq_eqR _ _ E); apply Qle_Rle in L; [now apply Rmin_left | now apply Rmin_right].
  - rewrite (Qeq_eqR _ _ (BigQ.spec_max _ _)).
    destruct (Q.max_spec_le (BigQ.to_Q (exact a)) (BigQ.to_Q (exact b))) as [[L E] | [L E]];
      rewrite (Qeq_eqR _ _ E); apply Qle_Rle in L; [now apply Rmax_right | now apply Rmax_left].
Qed.

(** The same number, computed once. A long sum needs lowest terms, which cost more than they save in a short one. *)
Definition computed (n : number) : number := Computed (exact n).
Definition reduced (n : number) : number := Computed (BigQ.red (exact n)).

Lemma real_computed n : real (computed n) = real n.
Proof. symmetry. apply real_rational. Qed.

Lemma real_reduced n : real (reduced n) = real n.
Proof. rewrite (real_rational n). apply Qeq_eqR, BigQ.spec_red. Qed.

Definition at_most (a b : number) : bool := match BigQ.compare (exact a) (exact b) with Gt => false | _ => true end.
Definition less (a b : number) : bool := negb (at_most b a).
Definition equal (a b : number) : bool := at_most a b && at_most b a.

Lemma at_most_spec a b : BoolSpec (real a <= real b) (real b < real a) (at_most a b).
Proof.
  unfold at_most. rewrite BigQ.spec_compare, !real_rational. fold (rational a) (rational b).
  destruct (Qcompare_spec (rational a) (rational b)); constructor; auto using Req_le, Rlt_le, Qeq_eqR, Qlt_Rlt.
Qed.

Lemma at_most_true a b : at_most a b = true -> real a <= real b.
Proof. now destruct (at_most_spec a b). Qed.

Lemma at_least_true a b : at_most b a = true -> real a >= real b.
Proof. intro. now apply Rle_ge, at_most_true. Qed.

Lemma less_true a b : less a b = true -> real a < real b.
Proof. unfold less. now destruct (at_most_spec b a). Qed.

Lemma equal_true a b : equal a b = true -> real a = real b.
Proof. intros [? ?]%andb_prop. apply Rle_antisym; now apply at_most_true. Qed.

(** Turns the tests that came out true into statements about real numbers. *)
Ltac passed :=
  repeat match goal with
  | H : _ && _ = true |- _ => apply andb_prop in H; destruct H
  | H : at_most _ _ = true |- _ => apply at_most_true in H
  | H : less _ _ = true |- _ => apply less_true in H
  | H : equal _ _ = true |- _ => apply equal_true in H
  end.

(** Several tests as one. *)
Definition all_of : list bool -> bool := fold_right andb true.

Lemma all_of_true tests : all_of tests = true -> fold_right (fun test => and (test = true)) True tests.
Proof. induction tests; simpl; [easy |]. intros []%andb_prop. auto. Qed.

(** Proves [test = true]. Rocq's kernel runs the test once, when it checks the proof. *)
Ltac run := vm_cast_no_check (eq_refl true).
