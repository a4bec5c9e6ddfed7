(** Affine arithmetic on top of the Interval library. A band encloses a value by an affine function of the offsets
    from a box's centre, so that its excess width shrinks with the square of the box. *)

From Coq Require Import Lra List QArith Reals.
From Interval Require Import Xreal Interval.Interval.
Require Import Definitions Numbers Expressions Calculus.
Import ListNotations.
Open Scope R_scope.

Module Type Arithmetic.
  Declare Module I : IntervalOps.
  Parameter precision : I.precision.
End Arithmetic.

Module BandsOver (Import Floats : Arithmetic).

(** * Intervals

    A capital letter is an interval that holds the real number with the small letter. *)

Definition holds (X : I.type) (x : R) : Prop := contains (I.convert X) (Xreal x).
Notation "x ∈ X" := (holds X x) (at level 70).

Declare Scope interval_scope.
Delimit Scope interval_scope with I.
Bind Scope interval_scope with I.type.
Notation "X + Y" := (I.add precision X Y) : interval_scope.
Notation "X - Y" := (I.sub precision X Y) : interval_scope.
Notation "X * Y" := (I.mul precision X Y) : interval_scope.
Notation "X / Y" := (I.div precision X Y) : interval_scope.
Notation "- X" := (I.neg X) : interval_scope.
Notation "/ X" := (I.inv precision X) : interval_scope.
Notation "X ²" := (I.sqr precision X) (at level 1, format "X ²") : interval_scope.
Notation "X ^ n" := (I.power_int precision X (Z.of_nat n)) : interval_scope.
Notation "X ∩ Y" := (I.meet X Y) (at level 50, left associativity) : interval_scope.
Notation "X ∪ Y" := (I.join X Y) (at level 50, left associativity) : interval_scope.
Notation "# n" := (I.fromZ precision n) (at level 1, format "# n") : interval_scope.

Definition middle (X : I.type) : R := proj_val (I.F.convert (I.midpoint X)).
Definition centre (X : I.type) : I.type := I.singleton (I.midpoint X).

Definition of_number (c : number) : I.type :=
  match rational c with Qmake p 1 => #p | Qmake p q => #p / #(Zpos q) end%I.

Definition is_positive (X : I.type) : bool := match I.sign_strict X with Xgt => true | _ => false end.
Definition is_nonzero (X : I.type) : bool := match I.sign_strict X with Xlt | Xgt => true | _ => false end.
Definition is_nonpositive (X : I.type) : bool := match I.sign_large X with Xlt | Xeq => true | _ => false end.

Lemma holds_convex X : convex (holds X).
Proof. exact (contains_connected (I.convert X)). Qed.

(** The library's partial functions give an interval that holds everything where they are undefined. *)
Lemma undefined_in X x : contains (I.convert X) Xnan -> x ∈ X.
Proof. unfold holds. now destruct (I.convert X). Qed.

Lemma zero_in : 0 ∈ I.zero.
Proof. unfold holds. rewrite I.zero_correct. simpl. lra. Qed.

Lemma unknown_in x : x ∈ I.nai.
Proof. unfold holds. now rewrite I.nai_correct. Qed.

Lemma integer_in n : IZR n ∈ #n%I.
Proof. apply I.fromZ_correct. Qed.

Lemma natural_in n : INR n ∈ #(Z.of_nat n)%I.
Proof. rewrite INR_IZR_INZ. apply integer_in. Qed.

Lemma centre_in X : middle X ∈ centre X.
Proof. apply I.singleton_correct. Qed.

Section Operations.
  Variables (X Y : I.type) (x y : R).
  Hypotheses (Hx : x ∈ X) (Hy : y ∈ Y).

  Lemma add_in : x + y ∈ (X + Y)%I.  Proof. exact (I.add_correct _ _ _ _ _ Hx Hy). Qed.
  Lemma sub_in : x - y ∈ (X - Y)%I.  Proof. exact (I.sub_correct _ _ _ _ _ Hx Hy). Qed.
  Lemma mul_in : x * y ∈ (X * Y)%I.  Proof. exact (I.mul_correct _ _ _ _ _ Hx Hy). Qed.
  Lemma neg_in : - x ∈ (- X)%I.  Proof. exact (I.neg_correct _ _ Hx). Qed.
  Lemma sqr_in : x² ∈ (X²)%I.  Proof. exact (I.sqr_correct _ _ _ Hx). Qed.
  Lemma sqrt_in : sqrt x ∈ I.sqrt precision X.  Proof. exact (I.sqrt_correct _ _ _ Hx). Qed.
  Lemma exp_in : exp x ∈ I.exp precision X.  Proof. exact (I.exp_correct _ _ _ Hx). Qed.
  Lemma sin_in : sin x ∈ I.sin precision X.  Proof. exact (I.sin_correct _ _ _ Hx). Qed.
  Lemma cos_in : cos x ∈ I.cos precision X.  Proof. exact (I.cos_correct _ _ _ Hx). Qed.
  Lemma atan_in : atan x ∈ I.atan precision X.  Proof. exact (I.atan_correct _ _ _ Hx). Qed.

  Lemma div_in : x / y ∈ (X / Y)%I.
  Proof.
    generalize (I.div_correct precision _ _ _ _ Hx Hy). simpl. unfold Xdiv'.
    destruct (is_zero y); [apply undefined_in | trivial].
  Qed.

  Lemma inv_in : / x ∈ (/ X)%I.
  Proof.
    generalize (I.inv_correct precision _ _ Hx). simpl. unfold Xinv'.
    destruct (is_zero x); [apply undefined_in | trivial].
  Qed.

  Lemma ln_in : ln x ∈ I.ln precision X.
  Proof.
    generalize (I.ln_correct precision _ _ Hx). simpl. unfold Xln'.
    destruct (Xreal.is_positive x); [trivial | apply undefined_in].
  Qed.

  Lemma tan_in : tan x ∈ I.tan precision X.
  Proof.
    generalize (I.tan_correct precision _ _ Hx). simpl. unfold Xtan'.
    destruct (is_zero (cos x)); [apply undefined_in | trivial].
  Qed.

  Lemma pow_in n : x ^ n ∈ (X ^ n)%I.
  Proof.
    generalize (I.power_int_correct precision (Z.of_nat n) _ _ Hx).
    destruct n; [trivial |]. cbn -[pow]. now rewrite SuccNat2Pos.id_succ.
  Qed.

  Lemma meet_in : x ∈ Y -> x ∈ (X ∩ Y)%I.  Proof. now apply I.meet_correct. Qed.
  Lemma join_left_in : x ∈ (X ∪ Y)%I.  Proof. apply I.join_correct. now left. Qed.
  Lemma join_right_in : y ∈ (X ∪ Y)%I.  Proof. apply I.join_correct. now right. Qed.

  Lemma middle_in : middle X ∈ X.
  Proof. destruct (I.midpoint_correct X) as [E M]; [now exists x | now rewrite E in M]. Qed.

  Lemma is_positive_true : is_positive X = true -> 0 < x.
  Proof.
    unfold is_positive. pose proof (I.sign_strict_correct X) as S.
    destruct (I.sign_strict X); try discriminate. intros _. apply (S _ Hx).
  Qed.

  Lemma is_nonzero_true : is_nonzero X = true -> x <> 0.
  Proof.
    unfold is_nonzero. pose proof (I.sign_strict_correct X) as S.
    destruct (I.sign_strict X); try discriminate; destruct (S _ Hx); simpl in *; lra.
  Qed.

  Lemma sign_spec : match I.sign_large X with Xlt | Xeq => x <= 0 | Xgt => 0 <= x | Xund => True end.
  Proof.
    pose proof (I.sign_large_correct X) as S.
    destruct (I.sign_large X); [injection (S _ Hx); lra | apply (S _ Hx) .. | trivial].
  Qed.

  Lemma is_nonpositive_true : is_nonpositive X = true -> x <= 0.
  Proof. unfold is_nonpositive. generalize sign_spec. now destruct (I.sign_large X). Qed.
End Operations.

Create HintDb holds discriminated.
#[export] Hint Resolve zero_in unknown_in integer_in natural_in centre_in add_in sub_in mul_in neg_in sqr_in sqrt_in
  exp_in sin_in cos_in atan_in div_in inv_in ln_in tan_in pow_in meet_in : holds.
#[export] Hint Opaque holds : holds.

(** Proves x ∈ X where the two sides are the same formula. *)
Ltac termwise := solve [cbv beta; auto 12 with holds nocore].

Lemma between_in A B a b x : a ∈ A -> b ∈ B -> a <= x <= b -> x ∈ (A ∪ B)%I.
Proof. intros ? ?. apply holds_convex; [now apply join_left_in | now apply join_right_in]. Qed.

Lemma number_in c : real c ∈ of_number c.
Proof.
  rewrite real_rational, <- real_literal. unfold of_number. destruct (rational c) as [p [q | q |]]; simpl; termwise.
Qed.

(** * Curves

    For z in Z, [value Z] holds f(z). If [smooth Z], and Y holds f(z), the other two hold f'(z) and f''(z). *)

Record curve := {
  value : I.type -> I.type;
  smooth : I.type -> bool;
  slope : I.type -> I.type -> I.type;
  curvature : I.type -> I.type -> I.type }.

Inductive describes (c : curve) (f : R -> R) : Prop :=
  Describes D f' f'' :
    derivatives D f f' f'' ->
    (forall Z z, z ∈ Z -> f z ∈ value c Z) ->
    (forall Z z, z ∈ Z -> smooth c Z = true -> D z) ->
    (forall Z z Y, z ∈ Z -> f z ∈ Y -> f' z ∈ slope c Z Y) ->
    (forall Z z Y, z ∈ Z -> f z ∈ Y -> f'' z ∈ curvature c Z Y) ->
    describes c f.

Definition sinh_on (Z : I.type) : I.type := ((I.exp precision Z - I.exp precision (- Z)) / #2)%I.
Definition cosh_on (Z : I.type) : I.type := (#1 + #2 * (sinh_on (Z / #2))²)%I.
Definition sigmoid_on (Z : I.type) : I.type := (#1 / (#1 + I.exp precision (- Z)))%I.
Definition tanh_on (Z : I.type) : I.type := (#2 * sigmoid_on (#2 * Z) - #1)%I.
Definition sqrt_on (Z : I.type) : I.type := if is_nonpositive Z then I.zero else I.sqrt precision Z.

(** The library's tangent is bounded only on the branch through 0. *)
Definition tan_on (Z : I.type) : I.type :=
  let Y := I.tan precision Z in if I.bounded Y then Y else (I.sin precision Z / I.cos precision Z)%I.

(** Where Z reaches 0 and p > 0, z^p lies between 0 and h^p, for the upper end h of Z. *)
Definition power_on (P Z : I.type) : I.type :=
  let raised X := I.exp precision (P * I.ln precision X) in
  let H := I.singleton (I.upper Z) in
  if is_positive Z then raised Z
  else if is_nonpositive Z then I.zero
  else if (is_positive P && I.subset Z (I.lower_complement H))%bool then (I.zero ∪ raised H)%I
  else I.nai.

Lemma sinh_in Z z : z ∈ Z -> sinh z ∈ sinh_on Z.
Proof. intro. unfold sinh, sinh_on. termwise. Qed.

Lemma sigmoid_in Z z : z ∈ Z -> sigmoid z ∈ sigmoid_on Z.
Proof. intro. unfold sigmoid, sigmoid_on. termwise. Qed.

#[local] Hint Resolve sinh_in sigmoid_in : holds.

Lemma cosh_in Z z : z ∈ Z -> cosh z ∈ cosh_on Z.
Proof. intro. rewrite cosh_by_sinh. unfold cosh_on. termwise. Qed.

Lemma tanh_in Z z : z ∈ Z -> tanh z ∈ tanh_on Z.
Proof. intro. rewrite tanh_by_sigmoid. unfold tanh_on. termwise. Qed.

Lemma sqrt_on_in Z z : z ∈ Z -> sqrt z ∈ sqrt_on Z.
Proof.
  intro. unfold sqrt_on. destruct (is_nonpositive Z) eqn:N; [| termwise].
  rewrite sqrt_neg_0; [termwise | now apply (is_nonpositive_true Z)].
Qed.

Lemma tan_on_in Z z : z ∈ Z -> tan z ∈ tan_on Z.
Proof. intro. unfold tan_on. destruct (I.bounded _); [| unfold tan]; termwise. Qed.

Lemma power_in P p Z z : p ∈ P -> z ∈ Z -> power z p ∈ power_on P Z.
Proof.
  intros Hp Hz. unfold power_on. destruct (is_positive Z) eqn:Above.
  { rewrite power_positive; [termwise | now apply (is_positive_true Z)]. }
  unfold power. destruct (is_nonpositive Z) eqn:Below.
  { apply (is_nonpositive_true Z z Hz) in Below. destruct (Rlt_dec 0 z); [lra | termwise]. }
  destruct (_ && _)%bool eqn:Tests; [| termwise]. apply andb_prop in Tests as [Rising Under].
  destruct (Rlt_dec 0 z); [| apply join_left_in, zero_in].
  pose proof (I.singleton_correct (I.upper Z)) as Hh. set (h := proj_val _) in Hh.
  apply (is_positive_true P p Hp) in Rising.
  assert (z <= h) by (eapply I.lower_complement_correct, I.subset_correct; eassumption).
  apply between_in with 0 (Rpower h p); [apply zero_in | now apply exp_in, mul_in, ln_in |].
  split; [apply Rlt_le, exp_pos | apply Rle_Rpower_l; lra].
Qed.

#[local] Hint Resolve cosh_in tanh_in sqrt_on_in tan_on_in power_in : holds.

Section Curves.
  Local Open Scope interval_scope.
  Let always (Z : I.type) := true.

  Definition inverse_curve := Build_curve (fun Z => / Z) is_nonzero (fun _ Y => - Y²) (fun _ Y => #2 * Y ^ 3).
  Definition exp_curve := Build_curve (I.exp precision) always (fun _ Y => Y) (fun _ Y => Y).
  Definition ln_curve := Build_curve (I.ln precision) is_positive (fun Z _ => / Z) (fun Z _ => - (/ Z)²).
  Definition sqrt_curve := Build_curve sqrt_on is_positive (fun _ Y => / (#2 * Y)) (fun _ Y => - / (#4 * Y ^ 3)).
  Definition sin_curve := Build_curve (I.sin precision) always (fun Z _ => I.cos precision Z) (fun _ Y => - Y).
  Definition cos_curve := Build_curve (I.cos precision) always (fun Z _ => - I.sin precision Z) (fun _ Y => - Y).
  Definition tan_curve :=
    Build_curve tan_on (fun Z => is_nonzero (I.cos precision Z)) (fun _ Y => #1 + Y²) (fun _ Y => #2 * Y * (#1 + Y²)).
  Definition atan_curve :=
    Build_curve (I.atan precision) always (fun Z _ => / (#1 + Z²)) (fun Z _ => #(-2) * Z / (#1 + Z²)²).
  Definition sinh_curve := Build_curve sinh_on always (fun Z _ => cosh_on Z) (fun _ Y => Y).
  Definition cosh_curve := Build_curve cosh_on always (fun Z _ => sinh_on Z) (fun _ Y => Y).
  Definition sigmoid_curve :=
    Build_curve sigmoid_on always (fun _ Y => Y * (#1 - Y)) (fun _ Y => Y * (#1 - Y) * (#1 - #2 * Y)).
  Definition tanh_curve := Build_curve tanh_on always (fun _ Y => #1 - Y²) (fun _ Y => #2 * Y * (Y² - #1)).
  Definition whole_curve (n : nat) :=
    let N := #(Z.of_nat n) in
    let Falling := N * #(Z.of_nat (pred n)) in
    Build_curve (fun X => X ^ n) always (fun X _ => N * X ^ pred n) (fun X _ => Falling * X ^ pred (pred n)).
  Definition power_curve (P : I.type) :=
    Build_curve (power_on P) is_positive (fun Z Y => P * Y / Z) (fun Z Y => P * (P - #1) * Y / Z²).
End Curves.

Local Ltac by_derivatives known :=
  apply (Describes _ _ _ _ _ known); cbn -[pow Z.of_nat]; intros;
  first [exact Logic.I | termwise | eauto using is_positive_true, is_nonzero_true, cos_in].

Lemma inverse_described : describes inverse_curve Rinv.
Proof. by_derivatives inverse_derivatives. Qed.

(** * Bands *)

(** The value is Σ a_j·d_j + r, for some a_j in the j-th interval of [line] and r in [rest], and it lies in [range].
    Here d_j is the offset of the j-th input from the centre of the box. Missing coefficients are 0. *)
Record band := Band { line : list I.type; rest : I.type; range : I.type }.

Fixpoint combination (As : list I.type) (d : nat -> R) (v : R) : Prop :=
  match As with
  | [] => v = 0
  | A :: As => exists a w, a ∈ A /\ combination As (fun j => d (S j)) w /\ v = a * d O + w
  end.

Definition represents (d : nat -> R) (X : band) (x : R) : Prop :=
  x ∈ range X /\ exists v r, combination (line X) d v /\ r ∈ rest X /\ x = v + r.

(** The box holds the point. Coordinates past its last side may be anything. *)
Definition covers (Xs : list I.type) (x : nat -> R) : Prop := forall j, x j ∈ nth j Xs I.nai.

Fixpoint add_lines (As Bs : list I.type) : list I.type :=
  match As, Bs with
  | A :: As, B :: Bs => (A + B)%I :: add_lines As Bs
  | [], _ => Bs
  | _, [] => As
  end.

Fixpoint scale_line (K : I.type) (As : list I.type) : list I.type :=
  match As with [] => [] | A :: As => (K * A)%I :: scale_line K As end.

(** Holds r + Σ a_j·d_j. *)
Fixpoint span (Rest : I.type) (As Ds : list I.type) : I.type :=
  match As, Ds with
  | [], _ => Rest
  | A :: As, D :: Ds => span (Rest + A * D) As Ds
  | _, [] => I.nai
  end.

Lemma add_lines_correct As : forall Bs d v w,
  combination As d v -> combination Bs d w -> combination (add_lines As Bs) d (v + w).
Proof.
  induction As as [| A As IH]; intros Bs d v w; [intros ->; now rewrite Rplus_0_l |].
  destruct Bs as [| B Bs]; [intros ? ->; now rewrite Rplus_0_r |].
  intros (a & v' & ? & ? & ->) (b & w' & ? & ? & ->).
  exists (a + b), (v' + w'). repeat split; [termwise | now apply IH | ring].
Qed.

Lemma scale_line_correct K k As : k ∈ K -> forall d v, combination As d v -> combination (scale_line K As) d (k * v).
Proof.
  intro. induction As as [| A As IH]; intros d v; [intros ->; simpl; ring |].
  intros (a & w & ? & ? & ->). exists (k * a), (k * w). repeat split; [termwise | now apply IH | ring].
Qed.

Lemma negated_line_correct As : forall d v, combination As d v -> combination (map I.neg As) d (- v).
Proof.
  induction As as [| A As IH]; intros d v; [intros ->; simpl; ring |].
  intros (a & w & ? & ? & ->). exists (- a), (- w). repeat split; [termwise | now apply IH | ring].
Qed.

Lemma span_in As : forall Rest r Ds d v, covers Ds d -> combination As d v -> r ∈ Rest -> v + r ∈ span Rest As Ds.
Proof.
  induction As as [| A As IH]; intros Rest r Ds d v C; [intros ->; now rewrite Rplus_0_l |].
  intros (a & w & ? & W & ->) ?. destruct Ds as [| D Ds]; [apply unknown_in |].
  replace (a * d O + w + r) with (w + (r + a * d O)) by ring.
  apply (IH _ _ Ds _ _ (fun j => C (S j)) W). now apply add_in, mul_in, (C O).
Qed.

(** ** Linear operations *)

Definition flat (X : I.type) : band := Band [] X X.
Definition sum (X Y : band) : band := Band (add_lines (line X) (line Y)) (rest X + rest Y) (range X + range Y).
Definition opposite (X : band) : band := Band (map I.neg (line X)) (- rest X) (- range X).
Definition difference (X Y : band) : band := sum X (opposite Y).
Definition scaled (K : I.type) (X : band) : band := Band (scale_line K (line X)) (K * rest X) (K * range X).

(** The band of an input, for its side X of the box. *)
Definition input (j : nat) (X : I.type) : band := Band (repeat I.zero j ++ [#1%I]) (centre X) X.

Lemma input_correct j X x d : x ∈ X -> d j = x - middle X -> represents d (input j X) x.
Proof.
  intros H E. split; [trivial |]. exists (d j), (middle X). repeat split; [| apply centre_in | lra].
  simpl. clear. revert d. induction j as [| j IH]; intro d.
  - exists 1, 0. repeat split; [termwise | ring].
  - exists 0, (d (S j)). repeat split; [termwise | apply (IH (fun i => d (S i))) | ring].
Qed.

Section Linear.
  Variable d : nat -> R.

  Lemma flat_correct X x : x ∈ X -> represents d (flat X) x.
  Proof. split; [trivial |]. exists 0, x. repeat split; [trivial | ring]. Qed.

  Lemma sum_correct X Y x y : represents d X x -> represents d Y y -> represents d (sum X Y) (x + y).
  Proof.
    intros (? & v & r & ? & ? & ?) (? & w & s & ? & ? & ?). split; [now apply add_in |].
    exists (v + w), (r + s). repeat split; [now apply add_lines_correct | now apply add_in | lra].
  Qed.

  Lemma opposite_correct X x : represents d X x -> represents d (opposite X) (- x).
  Proof.
    intros (? & v & r & ? & ? & ?). split; [now apply neg_in |].
    exists (- v), (- r). repeat split; [now apply negated_line_correct | now apply neg_in | lra].
  Qed.

  Lemma difference_correct X Y x y : represents d X x -> represents d Y y -> represents d (difference X Y) (x - y).
  Proof. intros. now apply sum_correct, opposite_correct. Qed.

  Lemma scaled_correct K k X x : k ∈ K -> represents d X x -> represents d (scaled K X) (k * x).
  Proof.
    intros ? (? & v & r & ? & ? & E). split; [now apply mul_in |].
    exists (k * v), (k * r). repeat split; [now apply scale_line_correct | now apply mul_in | rewrite E; ring].
  Qed.
End Linear.

(** ** Other operations

    Their remainders grow with the ranges of their arguments, so they tighten those first. *)

Section Nonlinear.
  (** The offsets from the centre. *)
  Variable Ds : list I.type.

  (** Meets the range with what the affine part allows. Where the range alone is narrower than the rest, drops the
      affine part. *)
  Definition tightened (X : band) : band :=
    let Range := (range X ∩ span (rest X) (line X) Ds)%I in
    if I.wider precision (rest X) Range then flat Range else Band (line X) (rest X) Range.

  (** X, for a value that is known to lie in K as well. *)
  Definition within (K : I.type) (X : band) : band := tightened (Band (line X) (rest X) (K ∩ range X)).

  (** xy = b·x + a·y + ((x − a)(y − b) − ab), about the centres a and b. *)
  Definition product (X Y : band) : band :=
    let X := tightened X in let Y := tightened Y in
    let A := centre (rest X) in let B := centre (rest Y) in
    within (range X * range Y) (sum (sum (scaled B X) (scaled A Y)) (flat ((range X - A) * (range Y - B) - A * B))).

  (** f(z) = f'(m)·(z − m) + f(m) + f''(ξ)/2·(z − m)², about the middle m of the range. *)
  Definition curved (c : curve) (X : band) : band :=
    let X := tightened X in
    let Z := range X in let Y := value c Z in
    if smooth c Z then
      let M := centre Z in let At := value c M in
      within Y (sum (scaled (slope c M At) (difference X (flat M))) (flat (At + curvature c Z Y / #2 * (Z - M)²)))
    else flat Y.

  (** For f(z) = z above 0 and q·z below, f(z) − s·z is (1 − s)·z above and (q − s)·z below. Any s is sound, and the
      slope of the chord is the best. *)
  Definition across_kink (Q : I.type) (X : band) : band :=
    let Z := range X in
    let Above := (Z ∩ I.upper_extent I.zero)%I in let Below := (Z ∩ I.lower_extent I.zero)%I in
    let Low := I.singleton (I.lower Z) in let High := I.singleton (I.upper Z) in
    let S := centre ((High - Q * Low) / (High - Low)) in
    within (Above ∪ Q * Below) (sum (scaled S X) (flat ((#1 - S) * Above ∪ (Q - S) * Below))).

  Definition rectified (X : band) : band :=
    let X := tightened X in
    match I.sign_large (range X) with Xgt => X | Xlt | Xeq => flat I.zero | Xund => across_kink I.zero X end.

  Definition absolute (X : band) : band :=
    let X := tightened X in
    match I.sign_large (range X) with Xgt => X | Xlt | Xeq => opposite X | Xund => across_kink #(-1) X end.

  (** max(x, y) = y + relu(x − y). It is one of the two, and at least both. *)
  Definition larger (X Y : band) : band :=
    let X := tightened X in let Y := tightened Y in
    let Gap := tightened (difference X Y) in
    match I.sign_large (range Gap) with
    | Xgt => X
    | Xlt | Xeq => Y
    | Xund => within ((range X ∪ range Y) ∩ I.upper_extent (range X) ∩ I.upper_extent (range Y))
                (sum Y (across_kink I.zero Gap))
    end.

  Variable d : nat -> R.
  Hypothesis offsets : covers Ds d.

  Lemma tightened_correct X x : represents d X x -> represents d (tightened X) x.
  Proof.
    intros [H Affine]. unfold tightened.
    assert (x ∈ (range X ∩ span (rest X) (line X) Ds)%I).
    { apply meet_in; [trivial |]. destruct Affine as (v & r & ? & ? & ->). now apply span_in with d. }
    destruct (I.wider _ _ _); [now apply flat_correct | now split].
  Qed.

  Lemma within_correct K X x : x ∈ K -> represents d X x -> represents d (within K X) x.
  Proof. intros ? [? ?]. apply tightened_correct. split; [now apply meet_in | trivial]. Qed.

  #[local] Hint Resolve flat_correct sum_correct difference_correct scaled_correct : holds.

  Lemma product_correct X Y x y : represents d X x -> represents d Y y -> represents d (product X Y) (x * y).
  Proof.
    intros Hx%tightened_correct Hy%tightened_correct. pose proof (proj1 Hx). pose proof (proj1 Hy).
    apply within_correct; [termwise |].
    pose (a := middle (rest (tightened X))). pose (b := middle (rest (tightened Y))).
    replace (x * y) with (b * x + a * y + ((x - a) * (y - b) - a * b)) by ring. subst a b. termwise.
  Qed.

  Lemma curved_correct c f X z : describes c f -> represents d X z -> represents d (curved c X) (f z).
  Proof.
    intros [D f' f'' F Value Smooth Slope Curvature] H%tightened_correct. pose proof (proj1 H) as Hz.
    unfold curved. set (Z := range (tightened X)) in *. destruct (smooth c Z) eqn:E; [| termwise].
    apply within_correct; [termwise |].
    destruct (taylor (holds Z) f f' f'' (middle Z) z) as (ξ & ? & ->);
      [apply holds_convex | intros t ?; now apply F, (Smooth Z) | now apply middle_in with z | trivial | termwise].
  Qed.

  Lemma across_kink_correct Q q X z y : q ∈ Q -> represents d X z -> (0 <= z /\ y = z) \/ (z <= 0 /\ y = q * z) ->
    represents d (across_kink Q X) y.
  Proof.
    intros ? H Cases. pose proof (proj1 H). unfold across_kink. set (Chord := (_ / _)%I).
    destruct Cases as [[L ->] | [L ->]].
    - pose proof (I.upper_extent_correct _ _ _ zero_in L : z ∈ _).
      apply within_correct; [apply join_left_in; termwise |].
      replace z with (middle Chord * z + (1 - middle Chord) * z) by ring.
      apply sum_correct, flat_correct, join_left_in; termwise.
    - pose proof (I.lower_extent_correct _ _ _ zero_in L : z ∈ _).
      apply within_correct; [apply join_right_in; termwise |].
      replace (q * z) with (middle Chord * z + (q - middle Chord) * z) by ring.
      apply sum_correct, flat_correct, join_right_in; termwise.
  Qed.

  Lemma rectified_correct X z : represents d X z -> represents d (rectified X) (relu z).
  Proof.
    intros H%tightened_correct. pose proof (sign_spec _ _ (proj1 H)). unfold rectified, relu.
    destruct (I.sign_large _); [rewrite Rmax_right by trivial; termwise .. | now rewrite Rmax_left |].
    apply (across_kink_correct _ 0 _ z _ zero_in H). unfold Rmax. destruct (Rle_dec z 0); lra.
  Qed.

  Lemma absolute_correct X z : represents d X z -> represents d (absolute X) (Rabs z).
  Proof.
    intros H%tightened_correct. pose proof (sign_spec _ _ (proj1 H)). unfold absolute.
    destruct (I.sign_large _); [rewrite Rabs_left1; auto using opposite_correct .. | now rewrite Rabs_pos_eq |].
    apply (across_kink_correct _ (-1) _ z _ (integer_in _) H). unfold Rabs. destruct (Rcase_abs z); lra.
  Qed.

  Lemma larger_correct X Y x y : represents d X x -> represents d Y y -> represents d (larger X Y) (Rmax x y).
  Proof.
    intros Hx%tightened_correct Hy%tightened_correct.
    pose proof (tightened_correct _ _ (difference_correct _ _ _ _ _ Hx Hy)) as Gap.
    pose proof (sign_spec _ _ (proj1 Gap)). unfold larger.
    destruct (I.sign_large _); [now rewrite Rmax_right by lra .. | now rewrite Rmax_left by lra |].
    apply within_correct; [repeat apply meet_in |].
    - apply Rmax_case; [apply join_left_in, Hx | apply join_right_in, Hy].
    - apply (I.upper_extent_correct _ _ x); [apply Hx | apply Rmax_l].
    - apply (I.upper_extent_correct _ _ y); [apply Hy | apply Rmax_r].
    - replace (Rmax x y) with (y + (Rmax x y - y)) by ring. apply sum_correct; [trivial |].
      apply (across_kink_correct _ 0 _ _ _ zero_in Gap). unfold Rmax. destruct (Rle_dec x y); lra.
  Qed.
End Nonlinear.

(** The offsets come last, so that the constants of a curve are computed once for all boxes. *)
Definition applied (φ : unary) : list I.type -> band -> band :=
  let along c := fun Ds => curved Ds c in
  match φ with
  | Exp => along exp_curve | Ln => along ln_curve | Sqrt => along sqrt_curve
  | Sin => along sin_curve | Cos => along cos_curve | Tan => along tan_curve | Atan => along atan_curve
  | Sinh => along sinh_curve | Cosh => along cosh_curve
  | Activated Sigmoid => along sigmoid_curve | Activated Tanh => along tanh_curve
  | Whole n => along (whole_curve n) | Fractional p => along (power_curve (of_number p))
  | Activated ReLU => rectified | Absolute => absolute
  end.

Lemma applied_correct φ Ds d X z : covers Ds d -> represents d X z -> represents d (applied φ Ds X) (apply_unary φ z).
Proof.
  intros C. destruct φ as [| | | | | | | | | | [| |] | n | p]; cbn [applied apply_unary activate].
  - apply (curved_correct Ds d C). by_derivatives exp_derivatives.
  - apply (curved_correct Ds d C). by_derivatives ln_derivatives.
  - apply (curved_correct Ds d C). by_derivatives sqrt_derivatives.
  - apply (curved_correct Ds d C). by_derivatives sin_derivatives.
  - apply (curved_correct Ds d C). by_derivatives cos_derivatives.
  - apply (curved_correct Ds d C). by_derivatives tan_derivatives.
  - apply (curved_correct Ds d C). by_derivatives atan_derivatives.
  - apply (curved_correct Ds d C). by_derivatives sinh_derivatives.
  - apply (curved_correct Ds d C). by_derivatives cosh_derivatives.
  - now apply absolute_correct.
  - now apply rectified_correct.
  - apply (curved_correct Ds d C). by_derivatives sigmoid_derivatives.
  - apply (curved_correct Ds d C). by_derivatives tanh_derivatives.
  - apply (curved_correct Ds d C _ (fun z => z ^ n)). by_derivatives (whole_derivatives n).
  - apply (curved_correct Ds d C _ (fun z => power z (real p))). pose proof (number_in p).
    by_derivatives (power_derivatives (real p)).
Qed.

End BandsOver.
