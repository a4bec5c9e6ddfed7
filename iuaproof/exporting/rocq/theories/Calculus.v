(** Taylor's formula of order two, and the first two derivatives of the functions that a formula may apply. *)

From Coq Require Import Lra Reals.
From Coquelicot Require Import Hierarchy Derive AutoDerive.
Require Import Definitions.
Open Scope R_scope.

Definition convex (D : R -> Prop) : Prop := forall a b, D a -> D b -> forall z, a <= z <= b -> D z.

(** On the set D, f has the derivative f', which has the derivative f''. *)
Definition derivatives (D : R -> Prop) (f f' f'' : R -> R) : Prop :=
  forall z, D z -> is_derive f z (f' z) /\ is_derive f' z (f'' z).

Lemma mean_value D (f f' : R -> R) a b :
  convex D -> (forall z, D z -> is_derive f z (f' z)) -> D a -> D b -> a <> b ->
  exists c, D c /\ c <> a /\ f b - f a = f' c * (b - a).
Proof.
  intros C F A B [L | L]%Rdichotomy.
  - destruct (MVT_cor2 f f' a b L) as (c & E & ?); [intros; now apply is_derive_Reals, F, (C a b) |].
    exists c. split; [apply (C a b); trivial |]; lra.
  - destruct (MVT_cor2 f f' b a L) as (c & E & ?); [intros; now apply is_derive_Reals, F, (C b a) |].
    exists c. split; [apply (C b a); trivial |]; lra.
Qed.

Theorem taylor D f f' f'' m z : convex D -> derivatives D f f' f'' -> D m -> D z ->
  exists ξ, D ξ /\ f z = f' m * (z - m) + (f m + f'' ξ / 2 * (z - m)²).
Proof.
  intros C F M Z. unfold Rsqr. destruct (Req_dec m z) as [<- | N]; [exists m; split; [trivial | lra] |].
  (* With this k, the function t ↦ f(t) − f'(m)·(t − m) − k·(t − m)² has the same value at m and at z. *)
  set (k := (f z - f m - f' m * (z - m)) / (z - m) ^ 2).
  assert (K : f z = f m + f' m * (z - m) + k * (z - m) ^ 2) by (unfold k; field; lra). clearbody k.
  destruct (mean_value D (fun t => f t - (f' m * (t - m) + k * (t - m) ^ 2))
              (fun t => f' t - (f' m + 2 * k * (t - m))) m z) as (c & Dc & Nc & Ec); trivial.
  { intros t T. apply (is_derive_minus f); [now apply F | auto_derive; [trivial | ring]]. }
  destruct (mean_value D f' f'' m c) as (ξ & Dξ & _ & Eξ); auto; [apply F |].
  assert (f' c - f' m = 2 * k * (c - m)) by (apply Rmult_eq_reg_r with (z - m); lra).
  assert (E : f'' ξ = 2 * k) by (apply Rmult_eq_reg_r with (c - m); lra).
  exists ξ. split; [trivial | rewrite E; lra].
Qed.

(** * Derivatives

    Where it can be, a derivative is written in terms of the function's value, whose enclosure is at hand. *)

Definition everywhere (z : R) : Prop := True.

Local Ltac nonzero := repeat split; trivial; first [nra | apply Rmult_integral_contrapositive_currified; nra].
Local Ltac differentiate := unfold Rsqr; split; (auto_derive; [try nonzero | try (field; nonzero)]).

Lemma inverse_derivatives : derivatives (fun z => z <> 0) Rinv (fun z => - (/ z)²) (fun z => 2 * (/ z) ^ 3).
Proof. intros z Z. differentiate. Qed.

Lemma exp_derivatives : derivatives everywhere exp exp exp.
Proof. intros z _. differentiate. Qed.

Lemma ln_derivatives : derivatives (Rlt 0) ln Rinv (fun z => - (/ z)²).
Proof. intros z Z. differentiate. Qed.

Lemma sqrt_derivatives : derivatives (Rlt 0) sqrt (fun z => / (2 * sqrt z)) (fun z => - / (4 * sqrt z ^ 3)).
Proof. intros z Z. pose proof (sqrt_lt_R0 z Z). differentiate. Qed.

Lemma sin_derivatives : derivatives everywhere sin cos (fun z => - sin z).
Proof. intros z _. differentiate. Qed.

Lemma cos_derivatives : derivatives everywhere cos (fun z => - sin z) (fun z => - cos z).
Proof. intros z _. differentiate. Qed.

Lemma tan_derivatives :
  derivatives (fun z => cos z <> 0) tan (fun z => 1 + (tan z)²) (fun z => 2 * tan z * (1 + (tan z)²)).
Proof. intros z Z. unfold tan. differentiate. Qed.

Lemma atan_derivatives : derivatives everywhere atan (fun z => / (1 + z²)) (fun z => -2 * z / (1 + z²)²).
Proof. intros z _. differentiate. Qed.

Lemma sinh_derivatives : derivatives everywhere sinh cosh sinh.
Proof. intros z _. differentiate. Qed.

Lemma cosh_derivatives : derivatives everywhere cosh sinh cosh.
Proof. intros z _. differentiate. Qed.

Lemma sigmoid_derivatives :
  derivatives everywhere sigmoid
    (fun z => sigmoid z * (1 - sigmoid z)) (fun z => sigmoid z * (1 - sigmoid z) * (1 - 2 * sigmoid z)).
Proof. intros z _. pose proof (exp_pos (- z)). unfold sigmoid. differentiate. Qed.

Lemma tanh_derivatives : derivatives everywhere tanh (fun z => 1 - (tanh z)²) (fun z => 2 * tanh z * ((tanh z)² - 1)).
Proof.
  intros z _. assert (0 < cosh z) by (pose proof (exp_pos z); pose proof (exp_pos (- z)); unfold cosh; lra).
  unfold tanh. differentiate.
Qed.

Lemma whole_derivatives n :
  derivatives everywhere (fun z => z ^ n)
    (fun z => INR n * z ^ pred n) (fun z => INR n * INR (pred n) * z ^ pred (pred n)).
Proof. intros z _. differentiate. Qed.

Lemma power_positive z p : 0 < z -> power z p = exp (p * ln z).
Proof. unfold power. now destruct (Rlt_dec 0 z). Qed.

Lemma power_derivatives p :
  derivatives (Rlt 0) (fun z => power z p) (fun z => p * power z p / z) (fun z => p * (p - 1) * power z p / z²).
Proof.
  intros z Z. rewrite power_positive by trivial. pose proof (open_gt 0 z Z) as Near. unfold Rsqr. split.
  - apply (is_derive_ext_loc (fun t => exp (p * ln t))); [| auto_derive; [trivial | field; lra]].
    revert Near. apply filter_imp. intros t T. now rewrite power_positive.
  - apply (is_derive_ext_loc (fun t => p * exp (p * ln t) / t)); [| auto_derive; [nonzero | field; lra]].
    revert Near. apply filter_imp. intros t T. now rewrite power_positive.
Qed.

(** * Forms in which z occurs once, so that interval arithmetic is tight *)

Lemma tanh_by_sigmoid z : tanh z = 2 * sigmoid (2 * z) - 1.
Proof.
  unfold tanh, sinh, cosh, sigmoid. replace (2 * z) with (z + z) by ring.
  rewrite !exp_Ropp, exp_plus. pose proof (exp_pos z). field. nonzero.
Qed.

Lemma cosh_by_sinh z : cosh z = 1 + 2 * (sinh (z / 2))².
Proof.
  unfold sinh, cosh, Rsqr. replace z with (z / 2 + z / 2) at 1 2 by field.
  rewrite !exp_Ropp, exp_plus. pose proof (exp_pos (z / 2)). field. lra.
Qed.
