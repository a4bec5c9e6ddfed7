(** Proves by computation that a formula stays between two numbers on a box. The box is divided as advised, and
    further where that is not enough. On each piece, the formula is enclosed in a band. *)

From Coq Require Import FMapPositive Lia List Reals.
From Interval Require Import Interval.Interval Float_full Primitive_ops Specific_bigint Specific_ops.
Require Import Definitions Numbers Expressions Bands.
Import ListNotations.
Open Scope R_scope.

(** Only chooses between two sound ways to enclose a product or a quotient. *)
Fixpoint is_constant (e : expression) : bool :=
  match e with
  | Const _ | Pi => true
  | Var _ | Assign _ _ _ => false
  | Sum_of a b | Difference a b | Product a b | Quotient a b | Larger a b =>
      if is_constant b then is_constant a else false
  | Apply _ a => is_constant a
  end.

(** How often a piece may be halved beyond the advice. A bound that is nearly met at a corner needs every side short. *)
Definition greatest_depth (dimension : nat) : nat := 64 * dimension.

Module EnclosureOver (Import Floats : Arithmetic).
Module Import B := BandsOver Floats.

(** * The band of a formula *)

(** The bands of the variables. Variable i has the key i + 1. *)
Definition scope := PositiveMap.t band.
Definition no_variables : scope := PositiveMap.empty band.
Definition look_up (key : positive) (s : scope) : band :=
  match PositiveMap.find key s with Some X => X | None => flat I.nai end.

Definition agrees (d : nat -> R) (s : scope) (x : point) : Prop :=
  forall i, represents d (look_up (Pos.of_succ_nat i) s) (x i).

Lemma no_variables_agree d x : agrees d no_variables x.
Proof. intro i. unfold look_up, no_variables. rewrite PositiveMap.gempty. apply flat_correct, unknown_in. Qed.

Lemma assignment_agrees d s x i X v :
  agrees d s x -> represents d X v -> agrees d (PositiveMap.add (Pos.of_succ_nat i) X s) (update x i v).
Proof.
  intros A H j. unfold look_up, update. destruct (Nat.eqb_spec j i) as [-> | N].
  - now rewrite PositiveMap.gss.
  - rewrite PositiveMap.gso by lia. apply A.
Qed.

(** Gives a band, from the offsets of a box and the bands of the variables. *)
Definition evaluator := list I.type -> scope -> band.

Definition evaluates (F : evaluator) (f : point -> R) : Prop :=
  forall Ds d s x, covers Ds d -> agrees d s x -> represents d (F Ds s) (f x).

(** Holds the value whatever the variables are. *)
Definition anywhere (F : evaluator) : I.type := range (F [] no_variables).

Lemma anywhere_in F f x : evaluates F f -> f x ∈ anywhere F.
Proof. intro H. apply (H [] x); [intros [|]; apply unknown_in | apply no_variables_agree]. Qed.

Definition fixed (K : I.type) : evaluator := let X := flat K in fun _ _ => X.
Definition multiple (K : I.type) (F : evaluator) : evaluator := fun Ds s => scaled K (F Ds s).

(** What stands before a [fun] is computed once for all pieces. *)
Fixpoint compile (e : expression) : evaluator :=
  match e with
  | Var i => let key := Pos.of_succ_nat i in fun _ s => look_up key s
  | Const c => fixed (of_number c)
  | Pi => fixed (I.pi precision)
  | Sum_of a b => let F := compile a in let G := compile b in fun Ds s => sum (F Ds s) (G Ds s)
  | Difference a b => let F := compile a in let G := compile b in fun Ds s => difference (F Ds s) (G Ds s)
  | Product a b =>
      let F := compile a in let G := compile b in
      if is_constant a then multiple (anywhere F) G
      else if is_constant b then multiple (anywhere G) F
      else fun Ds s => product Ds (F Ds s) (G Ds s)
  | Quotient a b =>
      let F := compile a in let G := compile b in
      if is_constant b then multiple (/ anywhere G) F
      else fun Ds s => product Ds (F Ds s) (curved Ds inverse_curve (G Ds s))
  | Larger a b => let F := compile a in let G := compile b in fun Ds s => larger Ds (F Ds s) (G Ds s)
  | Apply φ a => let Φ := applied φ in let F := compile a in fun Ds s => Φ Ds (F Ds s)
  | Assign i a body =>
      let key := Pos.of_succ_nat i in let F := compile a in let G := compile body in
      fun Ds s => G Ds (PositiveMap.add key (tightened Ds (F Ds s)) s)
  end.

Lemma compile_correct e : evaluates (compile e) (fun x => eval x e).
Proof.
  induction e as [i | c | | a F b G | a F b G | a F b G | a F b G | a F b G | φ a F | i a F b G];
    intros Ds d s x C A; cbn [compile eval];
    try pose proof (F Ds d s x C A) as Ha; try pose proof (G Ds d s x C A) as Hb.
  - apply A.
  - apply flat_correct, number_in.
  - apply flat_correct, I.pi_correct.
  - now apply sum_correct.
  - now apply difference_correct.
  - destruct (is_constant a); [| destruct (is_constant b)].
    + apply scaled_correct; [apply (anywhere_in _ _ x F) | trivial].
    + rewrite Rmult_comm. apply scaled_correct; [apply (anywhere_in _ _ x G) | trivial].
    + now apply product_correct.
  - unfold Rdiv. destruct (is_constant b).
    + rewrite Rmult_comm. apply scaled_correct; [apply inv_in, (anywhere_in _ _ x G) | trivial].
    + apply product_correct, curved_correct; trivial. apply inverse_described.
  - now apply larger_correct.
  - now apply applied_correct.
  - now apply G, assignment_agrees, tightened_correct.
Qed.

Fixpoint inputs (first : nat) (Xs : list I.type) : scope :=
  match Xs with
  | [] => no_variables
  | X :: Xs => PositiveMap.add (Pos.of_succ_nat first) (input first X) (inputs (S first) Xs)
  end.

Lemma inputs_agree d x Xs : forall first,
  (forall j, x (first + j)%nat ∈ nth j Xs I.nai /\ d (first + j)%nat = x (first + j)%nat - middle (nth j Xs I.nai)) ->
  agrees d (inputs first Xs) x.
Proof.
  induction Xs as [| X Xs IH]; intros first H; [apply no_variables_agree |].
  intro i.
  replace (x i) with (update x first (x first) i) by (unfold update; destruct (Nat.eqb_spec i first); congruence).
  apply assignment_agrees.
  - apply IH. intro j. rewrite Nat.add_succ_comm. apply (H (S j)).
  - specialize (H O). rewrite Nat.add_0_r in H. now apply input_correct.
Qed.

Definition band_on (F : evaluator) (Xs : list I.type) : band :=
  let Ds := map (fun X => X - centre X)%I Xs in tightened Ds (F Ds (inputs 0 Xs)).

Lemma band_on_in F f Xs x : evaluates F f -> covers Xs x -> f x ∈ range (band_on F Xs).
Proof.
  intros H C. pose (d j := x j - middle (nth j Xs I.nai)).
  assert (D : covers (map (fun X => X - centre X)%I Xs) d).
  { subst d. clear H. revert x C. induction Xs as [| X Xs IH]; intros x C [| j]; try apply unknown_in.
    - apply sub_in; [apply (C O) | apply centre_in].
    - apply (IH _ (fun i => C (S i))). }
  apply (tightened_correct _ d D), H, inputs_agree; [trivial |]. intro j. split; [apply C | reflexivity].
Qed.

(** * Dividing the box *)

Fixpoint change_side (axis : nat) (change : I.type -> I.type) (Xs : list I.type) : list I.type :=
  match Xs, axis with
  | [], _ => []
  | X :: Xs, O => change X :: Xs
  | X :: Xs, S axis => X :: change_side axis change Xs
  end.

Definition lower_half (axis : nat) := change_side axis (fun X => fst (I.bisect X)).
Definition upper_half (axis : nat) := change_side axis (fun X => snd (I.bisect X)).

Lemma halves_cover Xs : forall axis x, covers Xs x -> covers (lower_half axis Xs) x \/ covers (upper_half axis Xs) x.
Proof.
  induction Xs as [| X Xs IH]; intros [| axis] x C; try now left.
  - destruct (I.bisect_correct X _ (C O)); [left | right]; (intros [| j]; [trivial | apply (C (S j))]).
  - destruct (IH axis _ (fun j => C (S j))) as [H | H]; [left | right]; (intros [| j]; [apply (C O) | apply H]).
Qed.

Section Search.
  Variables (F : evaluator) (Target : I.type).

  Definition widest_axis (Xs : list I.type) : nat :=
    let wider best j := if I.wider precision (nth j Xs I.zero) (nth best Xs I.zero) then j else best in
    fold_left wider (seq 0 (length Xs)) O.

  (** The axis that is most to blame for the remainder: the least is left when its side shrinks to a point. If none
      accounts for an eighth, the widest. Any choice is sound. *)
  Definition worst_axis (Xs : list I.type) (Rest : I.type) : nat :=
    let better '(best, Least) j :=
      let Left := rest (band_on F (change_side j centre Xs)) in
      if I.wider precision Least Left then (j, Left) else (best, Least) in
    match Xs with
    | [_] => O
    | _ => fst (fold_left better (seq 0 (length Xs)) (widest_axis Xs, (centre (#7 / #8) * Rest)%I))
    end.

  Definition fits (X : band) : bool := I.subset (range X) Target.

  Definition centre_fits (Xs : list I.type) : bool := fits (band_on F (map centre Xs)).

  (** Where even a centre does not fit, halving cannot help. Trying both centres first keeps a false claim from being
      followed down to the edge of where it fails. Unlike [&&], an [if] stops at the first failure. *)
  Fixpoint search (depth : nat) (Xs : list I.type) : bool :=
    let X := band_on F Xs in
    if fits X then true else
    match depth with
    | O => false
    | S depth =>
        let axis := worst_axis Xs (rest X) in
        let Below := lower_half axis Xs in let Above := upper_half axis Xs in
        if (centre_fits Below && centre_fits Above)%bool then
          if search depth Below then search depth Above else false
        else false
    end.

  Fixpoint follow (depth : nat) (r : refinement) (Xs : list I.type) : bool :=
    match r with
    | Piece => search depth Xs
    | Halve axis below above =>
        if follow depth below (lower_half axis Xs) then follow depth above (upper_half axis Xs) else false
    end.

  Variables (f : point -> R) (x : point).
  Hypothesis F_evaluates : evaluates F f.

  Lemma search_true depth : forall Xs, search depth Xs = true -> covers Xs x -> f x ∈ Target.
  Proof.
    induction depth as [| depth IH]; intros Xs H C; cbn [search] in H; destruct (fits (band_on F Xs)) eqn:Fits;
      try discriminate; try exact (I.subset_correct _ _ _ (band_on_in F f Xs x F_evaluates C) Fits).
    destruct (centre_fits _ && _)%bool; [| discriminate]. apply andb_prop in H as [Below Above].
    destruct (halves_cover Xs (worst_axis Xs (rest (band_on F Xs))) x C); eauto.
  Qed.

  Lemma follow_true depth r : forall Xs, follow depth r Xs = true -> covers Xs x -> f x ∈ Target.
  Proof.
    induction r as [| axis below ? above ?]; [exact (search_true depth) |].
    intros Xs [Below Above]%andb_prop C. destruct (halves_cover Xs axis x C); eauto.
  Qed.
End Search.

(** The sides are rounded outward, and the target [a, b] inward. *)
Definition check (e : expression) (sides : list (number * number)) (a b : number) (r : refinement) : bool :=
  let Target := (I.upper_complement (of_number a) ∩ I.lower_complement (of_number b))%I in
  let Xs := map (fun ends => of_number (fst ends) ∪ of_number (snd ends))%I sides in
  follow (compile e) Target (greatest_depth (length sides)) r Xs.

Definition among (sides : list (number * number)) (x : point) : Prop :=
  forall j, (j < length sides)%nat ->
    real (fst (nth j sides (zero, zero))) <= x j <= real (snd (nth j sides (zero, zero))).

Lemma check_true e sides a b r : check e sides a b r = true -> forall x, among sides x -> real a <= eval x e <= real b.
Proof.
  unfold check. generalize (greatest_depth (length sides)). intros depth H x Inside.
  apply (follow_true _ _ _ x (compile_correct e) depth r) in H.
  - apply I.meet_correct' in H as [Above Below]. split.
    + exact (I.upper_complement_correct _ _ _ (number_in a) Above).
    + exact (I.lower_complement_correct _ _ _ (number_in b) Below).
  - clear H. revert x Inside. induction sides as [| ends sides IH]; intros x Inside [| j]; try apply unknown_in.
    + eapply between_in; [apply number_in .. | apply (Inside O), Nat.lt_0_succ].
    + apply (IH (fun i => x (S i))). intros i L. apply (Inside (S i)). simpl. lia.
Qed.

End EnclosureOver.

(** * Doubles, and longer numbers where their rounding is too coarse *)

Module Doubles <: Arithmetic.
  Module I := FloatIntervalFull PrimitiveFloat.
  Definition precision := PrimitiveFloat.PtoP 53.
End Doubles.

Module LongFloats <: Arithmetic.
  Module F := SpecificFloat BigIntRadix2.
  Module I := FloatIntervalFull F.
  Definition precision := F.PtoP 100.
End LongFloats.

Module Fast := EnclosureOver Doubles.
Module Precise := EnclosureOver LongFloats.

Definition encloses (e : expression) (sides : list (number * number)) (a b : number) (r : refinement) : bool :=
  if Fast.check e sides a b r then true else Precise.check e sides a b r.

Theorem encloses_true e sides a b r : encloses e sides a b r = true ->
  forall x : point,
    (forall j, (j < length sides)%nat ->
       real (fst (nth j sides (zero, zero))) <= x j <= real (snd (nth j sides (zero, zero)))) ->
    real a <= eval x e <= real b.
Proof.
  unfold encloses. destruct (Fast.check e sides a b r) eqn:Passed.
  - intros _. exact (Fast.check_true e sides a b r Passed).
  - exact (Precise.check_true e sides a b r).
Qed.
