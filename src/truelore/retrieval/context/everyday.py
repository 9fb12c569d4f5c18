"""Words that any prompt may hold, whatever it is about. A small project cannot show them common."""

# They say nothing of the subject. Those of other languages follow the English.
FILLER = frozenset(
    """
    able above actually after again ago ahead all almost already also always am another anyone
    anything anyway around away back because before being below best better both bye cannot cool
    currently didn doesn doing don done down during each either else enough even ever every
    everything exactly far few fine finally further get give go going good got great guess hello
    help her here hey hi him his hmm however instead isn just keep kind know less let like little ll
    look lot made make many maybe mean meant might more morning most much must need never nice no
    nope not nothing now off often oh ok okay once one ones only other otherwise out over own
    perfect perhaps please pretty probably put quite rather re really rest right roughly said same
    say see seem seems she since some someone something sorry still stuff sure take tell thank
    thanks thing things think those though through thx today together tomorrow too try understand
    until up upon use used using ve very want wasn way well whatever whether while whole within
    without won yeah yep yes yesterday yet aber als auch auf aus bei bitte danke das dass dem den
    der des die du ein eine einem einen einer es für ich im ist kann mit nach nicht noch oder sich
    sie sind und vom von wann warum welche welcher welches wer werden wie wir wird wo wurde wurden
    zu zum zur al como con cuál cuándo cuántos cómo de del dónde el en era esta este fue gracias la
    las lo los más para pero por que quién qué se su sus un una uno y au aux avec ce ces dans elle
    est et il je le les merci ne nous ou pas pour pourquoi quel quelle qui sont sur une vous che da
    della di dos em gli não obrigado uma een het niet van voor в где для и из как какие какой когда
    кто ли мы на не о от по почему с спасибо что это
    """.split()
)
# They name the work of any day, and count for little without a word of the project's own.
CHORES = frozenset(
    """
    add answer app apply approach ask branch break bug build call case change changelog check class
    clean cleanup clear code come comment commit continue correct create debug define delete
    dependency describe diff different directory do doc docs docstring documentation double edit end
    error example explain extract fail failing failure fast faster feature file find finish first
    fix folder follow format function green happen helper idea implement import improve install
    issue last later leave line lint list log logic long longer loop main merge message method
    module move name new next number old open option output part pass place plan point previous
    print problem proceed project pull push question quick read readme ready rebase recommend redo
    refactor remove rename replace repo repository request rerun resolve result revert review run
    running save script second set short shorter show simple simpler slow small smaller sort split
    squash stage start step stop summarize summary task test tidy time touch turn two type typo undo
    unit unused update value variable version wait word work working write wrong
    """.split()
)
