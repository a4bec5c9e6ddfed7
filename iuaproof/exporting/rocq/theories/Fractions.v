(** A rewritten formula equals f if no divisor of either is 0, and the two agree once denominators are cleared. *)

From Coq Require Import Bool Lra QArith Reals.
Require Import Definitions Numbers Expressions Forms Regions Cells.
Open Scope R_scope.

(** A numerator and a denominator. All but sums, products, quotients and whole powers stay as they are. *)
Fixpoint fraction (e : expression) : expression * expression :=
  let both a b (combine : expression -> expression -> expression -> expression -> expression * expression) :=
    let (p, q) := fraction a in let (r, s) := fraction b in combine p q r s in
  match e with
  | Sum_of a b => both a b (fun p q r s => (Sum_of (Product p s) (Product r q), Product q s))
  | Difference a b => both a b (fun p q r s => (Difference (Product p s) (Product r q), Product q s))
  | Product a b => both a b (fun p q r s => (Product p r, Product q s))
  | Quotient a b => both a b (fun p q r s => (Product p s, Product q r))
  | Apply (Whole n) a => let (p, q) := fraction a in (Apply (Whole n) p, Apply (Whole n) q)
  | _ => (e, Const one)
  end.

Section Fractions.
Context {problem : Problem}.

(** Nearly the largest double. *)
Definition huge : number := Lit (inject_Z (2 ^ 1020)).

Definition is_nonzero (e : expression) : bool :=
  less zero (one / huge) &&
  if encloses_on e whole (one / huge) huge Piece then true
  else encloses_on e whole (Opposite huge) (Opposite (one / huge)) Piece.

Lemma is_nonzero_true e x : is_nonzero e = true -> lies_in x whole -> eval x e <> 0.
Proof.
  unfold is_nonzero. generalize (one / huge)%n as small. generalize huge as large.
  intros large small [Small%less_true T]%andb_prop H.
  destruct (encloses_on e whole small _ _) eqn:E; [clear T; rename E into T |];
    pose proof (encloses_on_true _ _ _ _ _ x T H); simpl in *; lra.
Qed.

Fixpoint has_no_pole (e : expression) : bool :=
  match e with
  | Sum_of a b | Difference a b | Product a b => has_no_pole a && has_no_pole b
  | Quotient a b => has_no_pole a && has_no_pole b && is_nonzero b
  | Apply (Whole _) a => has_no_pole a
  | _ => true
  end.

Lemma fraction_true e x : has_no_pole e = true -> lies_in x whole ->
  eval x (snd (fraction e)) <> 0 /\ eval x (fst (fraction e)) = eval x e * eval x (snd (fraction e)).
Proof.
  intros T H. induction e as [| | | a A b B | a A b B | a A b B | a A b B | | [] a A |];
    cbn [has_no_pole fraction] in *; try (simpl; lra).
  1-3: apply andb_prop in T as [[? P]%A [? Q]%B]; destruct (fraction a), (fraction b); simpl in *;
    rewrite P, Q; split; [now apply Rmult_integral_contrapositive_currified | ring].
  - apply andb_prop in T as [[[? P]%A [? Q]%B]%andb_prop T]. pose proof (is_nonzero_true _ _ T H).
    destruct (fraction a), (fraction b). simpl in *. rewrite P, Q.
    split; [now repeat apply Rmult_integral_contrapositive_currified | now field].
  - apply A in T as [? P]. destruct (fraction a). simpl in *. rewrite P.
    split; [now apply pow_nonzero | apply Rpow_mult_distr].
Qed.

Lemma same_function f g : has_no_pole f && has_no_pole g = true ->
  (forall x, eval x (fst (fraction f)) * eval x (snd (fraction g)) =
             eval x (fst (fraction g)) * eval x (snd (fraction f))) ->
  forall x, lies_in x whole -> eval x f = eval x g.
Proof.
  intros [F G]%andb_prop Cleared x H. specialize (Cleared x).
  destruct (fraction_true f x F H) as [Df Nf], (fraction_true g x G H) as [Dg Ng]. rewrite Nf, Ng in Cleared.
  apply Rmult_eq_reg_r with (2 := Df), Rmult_eq_reg_r with (2 := Dg). lra.
Qed.

End Fractions.
