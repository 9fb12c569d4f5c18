"""Words that say nothing of a text's subject: a common list, and additions for each use."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMMON = _words("""
    a about an and any are as at be been but by can could did do does for from had has have i if in
    into is it its me my of on or our s so such t than that the their them then there these they
    this to us was we were what when where which who will with would you your
""")
# Dropped from a search query.
QUERY = COMMON | _words("how may should why")
# Ignored when statements are compared. Modal verbs stay, as they change what a rule demands.
STATEMENT = COMMON | _words("also being he her his just she some those very while whose")
# Also ignored when a document's topic is worked out.
TOPIC = _words("""
    after again all already always another because before below between both com doesn don down
    during each either else every example false first following get gets here how however http https
    like made make many may more most must need needs never new next none not now off once one only
    other out over own per same see set should still sure take through true two under until use used
    uses using via want way well what why within without work www yes yet
""")
# Also ignored in a question to `ask`. English comes first, then other languages.
QUESTION = _words("""
    how why whom may might must shall should am not no don doesn isn aren didn won cannot yes please
    tell explain describe know want need like way kind sort thing get got take took make made use
    used using go goes put give happen mean called possible able allowed okay ok really exactly
    roughly usually currently actually still ever else someone anyone something anything one each
    every all per up out here now many much under over between during through wer wie wo wann warum
    welche welcher welchem welchen viele der die das dem den des ein eine ist sind wird werden wurde
    wurden wir ich von für mit und zu im qui que quoi quel quelle combien où quand pourquoi est sont
    le la les un une du de qué quién cuál cómo cuánto cuántos dónde cuándo el los las del es se por
    para en qual quem como quanto quantos onde quando os um uma da é são
""")
# Also ignored in a prompt. A small project has too few passages to show that they are common.
PROMPT = _words("""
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
""")
# Everyday programming work. In a prompt these count for little, but are not dropped.
CHORES = _words("""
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
""")
