"""Limits on input. Each is far above what a real problem needs; docs/limits.md lists them."""

FILE_BYTES = 256 * 2**20  # of a certificate, after decompression
FORMULA_CHARACTERS = 4 * 2**20
FORMULA_OPERATORS = 300_000
FORMULA_STEPS = 1_000_000  # operations once sums and products are written out
NESTING = 100
DIGITS = 1_000  # of a number as written
DECIMAL_EXPONENT = 400
NUMBER_BITS = 2**14  # of a constant that a formula computes
POWER = 10_000  # largest exponent
VARIABLES = 10_000
BAND_ENTRIES = 2**24  # a function's operations times its variables
ACTIVATION_NODES = 40
ACTIVATION_BITS = 64  # of each of its constants
ACTIVATION_DEGREE = 16
ACTIVATION_SECONDS = 4  # for one question to z3
GRID_VERTICES = 4_000_000
GRID_BITS = 2**31  # vertices times the bits of the numbers that give their values
REFINEMENT_DEPTH = 10_000
SUB_CELLS = 100_000_000
WORK = 2 * 10**11  # operations in one check, as `work` counts them
CLAMP_EVALUATIONS = 2**19
SOLVER_SECONDS = 20
