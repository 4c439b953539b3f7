"""Auditing a proof file, or a claim as a theorem of one line. Nothing is imported here, so that `results` stays light.

Where an audit starts       auditing for a file, claim for a claim
Running a statement         running, lemmas, walking, checking; points and hypotheses find examples and contradictions
What may be shown           shown holds each line against the kernel's, gathering assembles the result, and
                            confirming checks the certificate's bytes; verifying checks one from elsewhere
Before and after            constants derives them and measures slack; repairs mends refuted steps
"""
