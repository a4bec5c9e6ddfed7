(** The axiom of forms: a row of the network is a lemma's form, up to the rounding of its weights. *)

From Coq Require Import Arith Bool List Lia Lra QArith Reals.
Require Import Definitions Numbers Forms.
Import ListNotations.
Open Scope R_scope.

Lemma all_bounds_extend t rs B : exists more, all_bounds t rs B = B ++ more /\ length more = length rs.
Proof.
  revert B. induction rs as [| r rs IH]; intro B; [exists []; now rewrite app_nil_r |].
  destruct (IH (B ++ [row_bounds t B r])) as (more & E & L). exists (row_bounds t B r :: more).
  rewrite <- app_assoc in E. simpl. auto.
Qed.

(** The upper bound of c·a. For c = −1 it is minus the lower bound of a, so one argument serves both. *)
Definition top (c : R) (a : interval) : R := hi (times c a).

Lemma top_cases c a : ordered a -> (0 <= c /\ top c a = c * hi a) \/ (c <= 0 /\ top c a = c * lo a).
Proof.
  unfold top. destruct (Rle_dec 0 c); [left; rewrite times_rising | right; rewrite times_falling]; simpl; auto; lra.
Qed.

Lemma top_plus c a b : ordered a -> ordered b -> top c (plus a b) = top c a + top c b.
Proof. unfold top, ordered. simpl. intros. destruct (Rle_dec 0 c); by_cases; nra. Qed.

Lemma top_times c w a : ordered a -> top c (times w a) = top (c * w) a.
Proof.
  intro O. unfold top at 1. pose proof (times_ordered w a). destruct (top_cases (c * w) a O) as [[? ->] | [? ->]];
  (destruct (Rle_dec 0 c); [rewrite (times_rising c) | rewrite (times_falling c)]; trivial; try lra);
  (destruct (Rle_dec 0 w); [rewrite times_rising | rewrite times_falling]; trivial; try lra); simpl; try lra;
  assert (E : c * w = 0) by nra; rewrite <- Rmult_assoc, E; lra.
Qed.

Lemma top_constant c x : top c (constant x) = c * x.
Proof. unfold top. simpl. by_cases; lra. Qed.

Section Rows.
Context {problem : Problem}.

Lemma length_box s : length (box_of s) = dimension.
Proof. rewrite (proj1 (in_domain s)). apply map_length. Qed.

Lemma input_value s j : (j < dimension)%nat -> side (values_on s) j = side (box_of s) j.
Proof.
  intro. unfold values_on. destruct (all_bounds_extend (activation_of net) (rows net) (box_of s)) as (? & -> & _).
  apply app_nth1. now rewrite length_box.
Qed.

(** The row of value i, if it has one that reads only earlier values. *)
Definition row_at (i : N) : option row :=
  match nth_error (rows net) (N.to_nat i - dimension) with
  | Some r => if (dimension <=? N.to_nat i)%nat && forallb (fun t => (fst t <? i)%N) (terms r) then Some r else None
  | None => None
  end.

Definition sum_of (value : N -> form) (r : row) : form :=
  fold_right (fun '(i, w) => Add (Scale (value i) (Lit w))) (Shift Zero (Lit (bias r))) (terms r).

Lemma row_at_value s i r : row_at i = Some r ->
  let sum := bounds s (sum_of Value r) in
  bounds s (Value i) = match kind_of r with Neuron => through (activation_of net) sum | Affine => sum end.
Proof.
  unfold row_at. destruct (nth_error _ _) as [found |] eqn:At; [| easy].
  destruct (_ && _) eqn:T; [intros [= ->] | easy]. apply andb_prop in T as [Past%Nat.leb_le Earlier].
  apply nth_error_split in At as (before & after & Rows & Count). set (t := activation_of net).
  set (known := all_bounds t before (box_of s)).
  assert (L : length known = N.to_nat i).
  { subst known. destruct (all_bounds_extend t before (box_of s)) as (? & -> & ?).
    rewrite app_length, length_box. lia. }
  assert (exists more, values_on s = known ++ row_bounds t known r :: more) as [more V].
  { unfold values_on, all_bounds. rewrite Rows, fold_left_app.
    destruct (all_bounds_extend t after (known ++ [row_bounds t known r])) as (more & E & _).
    exists more. now rewrite <- app_assoc in E. }
  cbn [bounds]. unfold side at 1. rewrite V at 1. rewrite <- L, nth_middle. unfold row_bounds, sum_of.
  set (a := fold_right _ (constant _) _). set (b := bounds _ _). enough (a = b) as -> by reflexivity.
  subst a b. clear Rows. revert V. generalize (row_bounds t known r). intros own V.
  induction (terms r) as [| [j w] ts IH]; cbn [fold_right bounds]; rewrite real_literal.
  - unfold plus, constant. simpl. f_equal; lra.
  - apply andb_prop in Earlier as [Less%N.ltb_lt Earlier]. simpl in Less. rewrite (IH Earlier).
    unfold side. rewrite V, app_nth1 by lia. reflexivity.
Qed.

(** * Bounds that hold for every box: a weight's rounding counts by the size of the value that it multiplies *)

Definition row_estimate (known : list (number * number)) (r : row) : number * number :=
  let add_term '(i, w) '(a, b) :=
    let (x, y) := nth (N.to_nat i) known (zero, zero) in
    (reduced (Min (Lit w * x) (Lit w * y) + a), reduced (Max (Lit w * x) (Lit w * y) + b)) in
  let (a, b) := fold_right add_term (Lit (bias r), Lit (bias r)) (terms r) in
  match kind_of r, activation_of net with
  | Affine, _ => (computed a, computed b)
  | Neuron, ReLU => (computed (Max a zero), computed (Max b zero))
  | Neuron, _ => (squashed_min, one)
  end.

Definition estimate : list (number * number) :=
  fold_left (fun known r => known ++ [row_estimate known r]) (rows net) domain_sides.

Let holds (known : list (number * number)) (values : box) : Prop :=
  length known = length values /\
  forall j, let (a, b) := nth j known (zero, zero) in
            real a <= lo (side values j) <= real b /\ real a <= hi (side values j) <= real b.

Lemma row_estimate_holds known values r : holds known values ->
  let (a, b) := row_estimate known r in
  let v := row_bounds (activation_of net) values r in real a <= lo v <= real b /\ real a <= hi v <= real b.
Proof.
  intros [_ H]. unfold row_estimate, row_bounds.
  set (e := fold_right _ (_, _) _). set (v := fold_right _ (constant _) _).
  assert (S : real (fst e) <= lo v <= real (snd e) /\ real (fst e) <= hi v <= real (snd e)).
  { subst e v. induction (terms r) as [| [i w] ts IH]; cbn [fold_right fst snd constant lo hi].
    - rewrite real_literal. lra.
    - specialize (H (N.to_nat i)). destruct (fold_right _ (_, _) ts), (nth _ known _).
      cbn [fst snd]. rewrite !real_reduced, <- real_literal. generalize (Lit w). intro c. simpl in *.
      destruct (Rle_dec 0 (real c)); by_cases; nra. }
  destruct e as [a b], (kind_of r); [| now rewrite !real_computed].
  pose proof (squashed_range one (lo v)) as Lo. pose proof (squashed_range one (hi v)) as Hi.
  unfold squashed, squashed_max in Lo, Hi. destruct (activation_of net); [| easy ..].
  rewrite !real_computed. clear Lo Hi. simpl in *. by_cases; lra.
Qed.

Lemma estimate_holds s : holds estimate (values_on s).
Proof.
  assert (Start : holds domain_sides (box_of s)).
  { split; [now rewrite length_box |]. intro j. pose proof (proj2 (in_domain s) j) as H.
    rewrite side_domain in H. unfold inside, whole, region_of in H. destruct (nth _ _ _). simpl in H. lra. }
  unfold estimate, values_on, all_bounds. revert Start. generalize domain_sides (box_of s).
  induction (rows net) as [| r rs IH]; intros known values H; [exact H |]. apply IH.
  pose proof (row_estimate_holds _ _ r H) as New. destruct H as [L H]. split; [now rewrite !app_length, L |].
  intro j. unfold side. destruct (le_lt_dec (length known) j); [| rewrite !app_nth1 by lia; apply H].
  rewrite !app_nth2, <- L by lia. destruct (j - length known)%nat as [| [| k]]; [exact New | simpl; lra ..].
Qed.

(** A constant that holds the estimate is computed once, however many rows are checked. *)
Class Sizes := { sizes : list (number * number); sizes_estimate : sizes = estimate }.
Context {known_sizes : Sizes}.

(** * Forms as sums of terms. The source None is the constant 1 *)

Definition term : Type := option N * number.
Definition source s (i : option N) : interval := match i with Some i => bounds s (Value i) | None => constant 1 end.
Definition size (i : option N) : number :=
  match i with Some i => let (a, b) := nth (N.to_nat i) sizes (zero, zero) in Max (Opposite a) b | None => one end.
Definition total_top s (ts : list term) : R := fold_right (fun t => Rplus (top (real (snd t)) (source s (fst t)))) 0 ts.

Lemma source_size s i : - real (size i) <= lo (source s i) <= hi (source s i) /\ hi (source s i) <= real (size i).
Proof.
  destruct i as [i |]; [| simpl; lra]. pose proof (bounds_ordered s (Value i)).
  pose proof (proj2 (estimate_holds s) (N.to_nat i)). unfold size. rewrite sizes_estimate.
  destruct (nth _ _ _). simpl in *. by_cases; lra.
Qed.

Fixpoint is_linear (x : form) : bool :=
  match x with
  | Input j => (j <? dimension)%nat
  | Value _ | Zero => true
  | Add a b => is_linear a && is_linear b
  | Shift a _ | Scale a _ => is_linear a
  | Ghost _ _ => false
  end.

(** The terms of c·x, before those of [rest]. A bias of 0 gives none, so that a sum in blocks has one constant. *)
Fixpoint flatten (c : number) (x : form) (rest : list term) : list term :=
  match x with
  | Input j => (Some (N.of_nat j), c) :: rest
  | Value i => (Some i, c) :: rest
  | Add a b => flatten c a (flatten c b rest)
  | Shift a d => flatten c a (if equal d zero then rest else (None, (c * d)%n) :: rest)
  | Scale a w => flatten (computed (c * w)) a rest
  | Zero | Ghost _ _ => rest
  end.

Lemma flatten_top s x : is_linear x = true ->
  forall c rest, total_top s (flatten c x rest) = top (real c) (bounds s x) + total_top s rest.
Proof.
  induction x as [j | i | | a A b B | a A d | a A w |]; cbn [is_linear flatten bounds]; intros L c rest; try easy.
  - simpl. now rewrite Nnat.Nat2N.id, input_value by now apply Nat.ltb_lt.
  - rewrite top_constant. lra.
  - apply andb_prop in L as []. rewrite A, B, top_plus by (trivial; apply bounds_ordered). lra.
  - rewrite A, top_plus by (trivial; apply bounds_ordered || apply Rle_refl).
    destruct (equal d zero) eqn:E; passed; simpl in *; rewrite !top_constant; nra.
  - now rewrite A, real_computed, top_times by (trivial; apply bounds_ordered).
Qed.

Definition same_source (i j : option N) : bool :=
  match i, j with Some i, Some j => (i =? j)%N | None, None => true | _, _ => false end.

(** The weight that some terms give to a source, and the other terms. *)
Fixpoint collect (i : option N) (ts : list term) : number * list term :=
  match ts with
  | [] => (zero, [])
  | t :: ts => let (w, others) := collect i ts in
               if same_source i (fst t) then ((snd t + w)%n, others) else (w, t :: others)
  end.

Lemma collect_top s i ts :
  top (real (fst (collect i ts))) (source s i) + total_top s (snd (collect i ts)) <= total_top s ts.
Proof.
  induction ts as [| [j w] ts IH]; simpl; [unfold top; simpl; by_cases; lra |].
  destruct (collect i ts), (same_source i j) eqn:E; simpl in *; [| lra].
  assert (i = j) as <- by (destruct i, j; try easy; f_equal; now apply N.eqb_eq).
  unfold top in *. simpl in *. by_cases; lra.
Qed.

(** Σ |w′ − w|·size, where w′ is a weight of [actual] and w the collected weight of the same source in [exact]. *)
Fixpoint gap (actual exact : list term) : number :=
  match actual with
  | (i, w') :: actual =>
      let (w, others) := collect i exact in
      let d := computed (w' - w) in
      if equal d zero then gap actual others else reduced (Abs d * size i + gap actual others)
  | [] => fold_right (fun t => Plus (Abs (snd t) * size (fst t))) zero exact
  end.

Lemma top_moves s i w w' : top w' (source s i) <= top w (source s i) + Rmax (w' - w) (0 - (w' - w)) * real (size i).
Proof. pose proof (source_size s i). unfold top. simpl. by_cases; nra. Qed.

Lemma gap_top s actual : forall exact, total_top s actual <= total_top s exact + real (gap actual exact).
Proof.
  induction actual as [| [i w'] actual IH]; intro exact.
  - induction exact as [| [i w] ts IH]; simpl in *; [lra |]. pose proof (source_size s i).
    unfold top. simpl. by_cases; nra.
  - cbn [gap]. pose proof (collect_top s i exact). destruct (collect i exact) as [w others].
    specialize (IH others). pose proof (top_moves s i (real w) (real w')).
    destruct (equal _ _) eqn:E; passed; rewrite ?real_reduced; cbn [real] in *;
      rewrite ?real_computed in *; simpl in *; [| lra].
    replace (real w') with (real w) by lra. lra.
Qed.

(** Terms that cancel have no place in a row, so each source also gets a weight 0 that collects them. *)
Definition moves_top (c : number) (actual exact : form) (allowed : number) : bool :=
  let ts := flatten c exact [] in
  at_most (gap (flatten c actual (map (fun t => (fst t, zero)) ts)) ts) (Max allowed zero).

Definition is_near (actual exact : form) (allowed : number) : bool :=
  is_linear actual && is_linear exact &&
  moves_top one actual exact allowed && moves_top (Lit (-1)) actual exact allowed.

Lemma is_near_true s actual exact allowed : is_near actual exact allowed = true ->
  low s exact - Rmax (real allowed) 0 <= low s actual /\ high s actual <= high s exact + Rmax (real allowed) 0.
Proof.
  intros [[[La Le]%andb_prop Up]%andb_prop Down]%andb_prop.
  assert (M : forall c, moves_top c actual exact allowed = true ->
              top (real c) (bounds s actual) <= top (real c) (bounds s exact) + Rmax (real allowed) 0).
  { intros c H%at_most_true. set (zeros := map _ _) in H.
    assert (total_top s zeros = 0).
    { clear. subst zeros. induction (flatten _ _ _); simpl; [| unfold top; simpl; by_cases]; lra. }
    pose proof (gap_top s (flatten c actual zeros) (flatten c exact [])) as G.
    rewrite !flatten_top in G by trivial. simpl in *. lra. }
  apply M in Up, Down. pose proof (bounds_ordered s actual). pose proof (bounds_ordered s exact).
  revert Up Down. generalize (Rmax (real allowed) 0). unfold top. simpl. intros. by_cases; lra.
Qed.

(** * The three kinds of value. Each [_means] is the kernel's `meaning` of it *)

Definition is_neuron (i : N) (z : form) (allowed : number) : bool :=
  match row_at i with Some (Row Neuron _ _ as r) => is_near (sum_of Value r) z allowed | _ => false end.

Lemma is_neuron_true s i z allowed : is_neuron i z allowed = true ->
  exists a, bounds s (Value i) = through (activation_of net) a /\
            low s z - Rmax (real allowed) 0 <= lo a /\ hi a <= high s z + Rmax (real allowed) 0.
Proof.
  unfold is_neuron. destruct (row_at i) as [[[] b ts] |] eqn:E; try easy. intros H%(is_near_true s).
  eexists. split; [apply (row_at_value s _ _ E) | exact H].
Qed.

Definition is_relu (i : N) (z : form) (allowed : number) : bool :=
  match activation_of net with ReLU => is_neuron i z allowed | _ => false end.

Lemma relu_means s i z allowed : is_relu i z allowed = true ->
  (low s (Value i) >= Rmax (low s z - Rmax (real allowed) 0) 0 /\
   high s (Value i) <= Rmax (high s z + Rmax (real allowed) 0) 0) /\ low s (Value i) <= high s (Value i).
Proof.
  unfold is_relu. intro H. split; [| apply bounds_ordered]. destruct (activation_of net) eqn:T; try easy.
  apply (is_neuron_true s) in H as (a & -> & ? & ?). rewrite T. simpl. by_cases; lra.
Qed.

Definition is_unit (height : number) (i : N) (z : form) (allowed : number) : bool :=
  match activation_of net, row_at i with
  | ReLU, Some (Row Neuron b [(inner, w)]) =>
      equal (Lit b) height && equal (Lit w) (Lit (-1)) && is_neuron inner (Scale z (Lit (-1))) allowed
  | ReLU, _ => false
  | _, _ => is_neuron i z allowed
  end.

Lemma is_unit_true s h i z allowed : is_unit h i z allowed = true ->
  exists a b, bounds s (Value i) = between (squashed (real h) a) (squashed (real h) b) /\
              low s z - Rmax (real allowed) 0 <= a /\ b <= high s z + Rmax (real allowed) 0.
Proof.
  unfold is_unit, squashed. destruct (activation_of net) eqn:T;
    [| intros (a & -> & ?)%(is_neuron_true s); rewrite T; now exists (lo a), (hi a) ..].
  destruct (row_at i) as [[[] b [| [inner w] []]] |] eqn:E; try easy.
  intros [[B%equal_true W%equal_true]%andb_prop (a & Inner & Near)%(is_neuron_true s)]%andb_prop.
  exists (- hi a), (- lo a). rewrite (row_at_value s _ _ E), T.
  change (bounds s (sum_of _ _)) with
    (plus (times (real (Lit w)) (bounds s (Value inner))) (plus (constant 0) (constant (real (Lit b))))).
  cbn [bounds] in Near. rewrite B, W. rewrite times_falling in * by (apply bounds_ordered || (simpl; lra)).
  rewrite Inner, T, !Ropp_involutive. simpl in *. split; [| lra]. unfold through. simpl. f_equal; f_equal; lra.
Qed.

Lemma unit_means s i z allowed : is_unit one i z allowed = true ->
  (low s (Value i) >= Rmax (t_lo (low s z - Rmax (real allowed) 0)) t_min /\
   high s (Value i) <= Rmin (t_hi (high s z + Rmax (real allowed) 0)) t_max) /\ low s (Value i) <= high s (Value i).
Proof.
  intro H. split; [| apply bounds_ordered]. apply (is_unit_true s) in H as (a & b & -> & ? & ?). split.
  - apply Rle_ge, Rmax_lub; [now apply squashed_rises | apply squashed_range].
  - apply Rmin_glb; [now apply squashed_rises | apply squashed_range].
Qed.

(** A long sum is taken in blocks, each a row of its own. *)
Definition block (i : N) : form :=
  match row_at i with Some (Row Affine _ _ as r) => sum_of Value r | _ => Value i end.

Definition is_total (i : N) (z : form) (allowed : number) : bool :=
  match row_at i with
  | Some (Row Affine _ _ as r) =>
      if is_near (sum_of Value r) z allowed then true else is_near (sum_of block r) z allowed
  | _ => false
  end.

Lemma total_means s i z allowed : is_total i z allowed = true ->
  (low s (Value i) >= low s z - Rmax (real allowed) 0 /\ high s (Value i) <= high s z + Rmax (real allowed) 0) /\
  low s (Value i) <= high s (Value i).
Proof.
  unfold is_total. destruct (row_at i) as [[[] b ts] |] eqn:E; try easy. intro H. split; [| apply bounds_ordered].
  rewrite (row_at_value s _ _ E). cbn [kind_of]. set (r := Row Affine b ts) in *.
  assert (Blocks : bounds s (sum_of block r) = bounds s (sum_of Value r)).
  { clear. unfold sum_of. induction (terms r) as [| [j w] rest IH]; [easy |]. cbn [fold_right bounds]. rewrite IH.
    unfold block. destruct (row_at j) as [[[] c us] |] eqn:E; trivial.
    do 2 f_equal. symmetry. apply (row_at_value s _ _ E). }
  destruct (is_near (sum_of Value r) _ _) eqn:Direct; [apply (is_near_true s) in Direct; lra |].
  apply (is_near_true s) in H. rewrite Blocks in H. lra.
Qed.

End Rows.
