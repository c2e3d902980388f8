package dev.lockstep.expressions.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextOrderTest {
    private static final Collation ENGLISH = Collation.of("en_US.UTF-8", Collation.Provider.LIBC, "en_US.UTF-8");

    @ParameterizedTest
    @ValueSource(
            strings = {"aAbéÉe12 -_.", "aA1 -\t\u0301é\u200b", "中文あ가a1-,。 ", "ßsSæ½²2😀\u0378’'", "lL·1a и\u0306й"})
    void keysSortAsTheCLibraryCompares(String alphabet) {
        int[] characters = alphabet.codePoints().toArray();
        Random random = new Random(1);
        TextOrder order = TextOrder.of(ENGLISH);
        LibcLocale libc = LibcLocale.open(ENGLISH.locale()).orElseThrow();
        List<String> sorted = Stream.generate(() -> random.ints(random.nextInt(7), 0, characters.length)
                        .mapToObj(i -> Character.toString(characters[i]))
                        .collect(Collectors.joining()))
                .limit(20_000)
                .map(text -> Map.entry(new ByteKey(order.key(Layout.BYTES, text.getBytes(UTF_8))), text))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();

        assertThat(IntStream.range(1, sorted.size())
                        .filter(i -> {
                            byte[] earlier = sorted.get(i - 1).getBytes(UTF_8);
                            byte[] later = sorted.get(i).getBytes(UTF_8);
                            int sign = libc.compare(earlier, later);
                            return (sign == 0 ? Arrays.compareUnsigned(earlier, later) : sign) > 0;
                        })
                        .mapToObj(i -> sorted.subList(i - 1, i + 1))
                        .limit(8))
                .isEmpty();
    }

    /** The order is that of PostgreSQL with ICU 72. */
    @Test
    void marksAndIdeographsSortAsTheServersIcuDoes() {
        TextOrder order = TextOrder.of(new Collation(
                "en",
                false,
                Collation.Provider.ICU,
                "en-u-kn",
                "en",
                "",
                "153.120",
                Optional.of(new Collation.Answers("'a\n'b\n’a\n’b\n%\n\u05f3a\n一\n練\n红\n謝\n许", "", Optional.empty()))));
        List<String> sorted = List.of("9", "10", "O'Neil", "O’Brien", "練習", "红色", "謝謝", "许可");

        assertThat(sorted.stream().map(text -> text.getBytes(UTF_8)).toList())
                .isSortedAccordingTo((left, right) -> order.compare(Layout.BYTES, left, right))
                .isSortedAccordingTo(Comparator.comparing(text -> new ByteKey(order.key(Layout.BYTES, text))));
    }

    @Test
    void aServerThatSortsOtherwiseIsNotImitated() {
        assertThatThrownBy(TextOrder.of(answering("2.17", "a\nB\nz\nä"))::requireAvailable)
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        e -> assertThat(e.report())
                                .contains(
                                        "COLLATION_UNAVAILABLE",
                                        "'z' before 'ä'",
                                        "install the locale en_US.UTF-8",
                                        "COLLATE"));
    }

    @Test
    void aServerThatSortsByCodePointInEveryLocaleNeedsNoLibrary() {
        assertThat(TextOrder.of(answering("", "B\na\nz\nä")).isCodePoint()).isTrue();
    }

    @Test
    void anotherVersionAtTheServerIsAnotherOrder() {
        assertThat(TextOrder.of(answering("2.36", "a\nä\nB")).toString())
                .contains("2.36", LibcLocale.version())
                .isNotEqualTo(TextOrder.of(answering("2.38", "a\nä\nB")).toString());
    }

    private static Collation answering(String version, String sorted) {
        return new Collation(
                ENGLISH.name(),
                false,
                ENGLISH.provider(),
                ENGLISH.locale(),
                ENGLISH.ctype(),
                "",
                version,
                Optional.of(new Collation.Answers(sorted, "", Optional.empty())));
    }
}
