"""What is known of LaTeX and its packages without reading them."""

import re

# A paper that redefines one of these changes its looks, not its mathematics.
_STRUCTURE = r"""begin end label ref eqref cref Cref autoref tag chapter section subsection subsubsection paragraph
    appendix item caption footnote cite citep citet emph textbf textit text left right frac sqrt sum prod int hat bar
    tilde widehat widetilde overline le leq ge geq log exp min max sup inf lim [ ] ( ) \ { } , ; ! par input include
    maketitle title author proof endproof qed newtheorem intertext underbrace mathbb mathcal mathbf mathrm quad qquad
    small normalsize footnotesize scriptsize tiny large Large LARGE huge Huge def let newcommand else fi
    cal rm bf sf it tt sc em mathsf mathit boldsymbol bm vec top nabla cdot"""
STRUCTURE = frozenset("\\" + name for name in _STRUCTURE.split())

# Packages that are often copied into a paper's folder, and hold no notation.
LAYOUT_PACKAGES = re.compile(
    r"(.*/)?(algorithm\w*|algpseudocode|natbib|fancyhdr|hyperref|cleveref|ams\w+|mathtools|url|times|eso-pic|lineno"
    r"|geometry|microtype|xcolor|booktabs|caption|subfig\w*|enumitem|todonotes|thm-\w+|thmtools|forloop|physics)"
)

ALWAYS = r"""
\def\ensuremath#1{#1} \def\xspace{} \def\protect{} \def\relax{} \def\texorpdfstring#1#2{#1} \def\mathchoice#1#2#3#4{#1}
\def\mleft{\left} \def\mright{\right} \def\delimsize{} \def\bgroup{} \def\egroup{} \def\noexpand{} \def\global{}
\def\lowercase#1{#1} \def\AtBeginDocument#1{#1} \def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\@gobble#1{}
\newcommand\todo[2][]{} \def\marginpar#1{} \def\index#1{} \def\sout#1{}
"""

PACKAGES = {
    "physics": r"""
        \NewDocumentCommand\norm{sm}{\left\|#2\right\|} \NewDocumentCommand\abs{sm}{\left|#2\right|}
        \NewDocumentCommand\qty{g}{\IfValueT{#1}{\left\{#1\right\}}} \def\pqty#1{(#1)} \def\bqty#1{[#1]}
        \def\grad{\nabla} \def\dd{\mathrm{d}} \def\tr{\operatorname{tr}} \def\Tr{\operatorname{tr}}
        \def\vb#1{\mathbf{#1}} \def\order#1{O(#1)} \def\qq#1{\quad\text{ #1 }\quad}""",
    "commath": r"""
        \newcommand\norm[2][]{\left\|#2\right\|} \newcommand\abs[2][]{\left|#2\right|} \newcommand\del[2][]{(#2)}
        \newcommand\sbr[2][]{[#2]} \newcommand\cbr[2][]{\{#2\}} \def\dif{\mathrm{d}}""",
    "braket": r"\def\braket#1{\langle#1\rangle} \def\set#1{\{#1\}} \def\Set#1{\{#1\}}",
}
