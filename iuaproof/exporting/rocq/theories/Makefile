# `make` checks the theorem `certified` of Certified.v, and prints the axioms that it rests on.
COQC ?= coqc
COQCHK ?= coqchk
# The standard library's reals and classical logic, and its primitive integers and floats.
REALS = ClassicalDedekindReals|Classical_Prop|FunctionalExtensionality
PRIMITIVES = PrimInt63|Uint63|PrimFloat|FloatAxioms
COMPILED = $(basename $(wildcard *.vo))

# No compiled file that came with the folder counts: those here are removed, and subfolders are not searched.
check: clean
	@$(MAKE) --no-print-directory Certified.vo
	@$(MAKE) --no-print-directory audit
	@echo "Rocq has checked the theorem certified of Certified.v, from the standard library's axioms alone."

# Both lists of assumptions are needed. `Print Assumptions` can miss a check that is switched off behind a functor, and
# coqchk one in a sealed module. On a large proof, coqchk needs more than the usual stack.
audit:
	@cat axioms.txt && grep -q '^Axioms:$$' axioms.txt
	@if ls | grep -E '^($(REALS)|$(PRIMITIVES))\.'; then echo "These files hide the standard library's."; exit 1; fi
	@if grep -Ev '^( |Axioms:$$|($(REALS)|$(PRIMITIVES))\.)' axioms.txt; \
	then echo "The proof also assumes the lines above, which are not among the standard axioms allowed."; exit 1; fi
	@echo "$(COQCHK) checks the compiled files again"
	@ulimit -s $$(ulimit -H -s); \
	$(COQCHK) -silent -o -bytecode-compiler yes $(COMPILED:%=-norec %) > assumed.txt 2>&1 || { cat assumed.txt; exit 1; }
	@if grep $(COMPILED:%=-e '^ *%\.') assumed.txt; \
	then echo "This folder's own files assume the lines above."; exit 1; fi

Certified.vo: Certified.v
	$(COQC) -q Certified.v > axioms.txt

%.vo: %.v
	$(COQC) -q $<

clean:
	@rm -f *.vo *.vok *.vos *.glob .*.aux .*.cache axioms.txt assumed.txt

.PHONY: check audit clean
.DELETE_ON_ERROR:

