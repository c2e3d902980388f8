package dev.lockstep.format.internal.collation;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Sample texts whose order and case are compared with the server's. They are chosen to tell languages, options and libraries
 * apart.
 */
public final class CollationSamples {
    /** Words whose upper and lower case differ among languages and libraries. */
    public static final String CASED =
            "the QUICK fox's o'neil ijs I i 1st a-b a_b a.b éCOLE Ärger straße ÿ µ İstanbul ışık łÓdź ΟΔΟΣ οδός жУк ǆem ﬁn";

    private static final String LETTERS = "áàâäãåæçéèêëíîïñóôöõøúüýÿðþßÁÄÅÆÇÉÑÖØÜāąćčďđęěğıİłńňőœřśşšťůűźżžŁŠŽơưạế"
            + "αάβςσωΑΩабгґеёиійяАЁЯאבابيकखกขあアいカ가나一中文人€£§«¿°–😀";

    private static final String WORDS = """
            aa ab ac ad ae af az Aa AA aB Ab ch Ch ci cs cz dd dz dzs ea gy gz ha hz ij ik ll lz lj ng nj ny nz oe of
            rr ss st sz th tz ue uf va wa vb ya zs zz cote coté côte côté Müller Mueller Muller straße strasse 02 10 100
            1.5 1,5 a2 a10 a02 1-1b 11b 1_1b 11aÉ 1_1Aé 11B 1.1.B 中1 中1, co-op coop Co-op e\u0301 é1 _x x_ -1 +1""";

    private static final char FIRST_IDEOGRAPH = 0x4E00;

    /** Every version of ICU knows the ideographs up to this one. */
    private static final char LAST_IDEOGRAPH = 0x9FA5;

    private CollationSamples() {}

    /** None has a line break. */
    public static List<String> sorted() {
        Set<String> samples =
                new LinkedHashSet<>(List.of("", "a ", " a", "a  b", "a\tb", "a\t", "1 1a", "11 a", "A b"));
        samples.addAll(List.of(WORDS.split("\\s")));
        IntStream.concat(IntStream.rangeClosed(' ', '~'), LETTERS.codePoints()).forEach(point -> {
            String character = Character.toString(point);
            samples.add(character);
            samples.add(Character.isLetterOrDigit(point) ? character + "m" : "a" + character + "b");
        });
        return List.copyOf(samples);
    }

    /** Also the common characters that ICU's versions sort differently: quotation marks and ideographs. */
    public static List<String> forIcu() {
        return Stream.of(
                        sorted().stream(),
                        "'‘’‚\"“”„\u05f3"
                                .chars()
                                .boxed()
                                .flatMap(mark -> Stream.of("a", "b").map(letter -> Character.toString(mark) + letter)),
                        IntStream.rangeClosed(FIRST_IDEOGRAPH, LAST_IDEOGRAPH).mapToObj(Character::toString))
                .flatMap(texts -> texts)
                .distinct()
                .toList();
    }

    public static boolean isIdeograph(String sample) {
        return sample.length() == 1 && sample.charAt(0) >= FIRST_IDEOGRAPH && sample.charAt(0) <= LAST_IDEOGRAPH;
    }
}
