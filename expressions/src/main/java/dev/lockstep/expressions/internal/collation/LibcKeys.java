package dev.lockstep.expressions.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.collation.CollationSamples;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keys that sort as {@code strcoll} does, which is what PostgreSQL calls. Operators keep their state in the order of keys, so
 * they cannot call it themselves.
 *
 * <p>The keys of glibc's {@code strxfrm} differ from it in one way. A key has a level for letters, one for accents, and
 * further ones, with the byte 1 between them. At the second level, runs of digits, punctuation and marks are read backwards.
 * There {@code strcoll} skips characters just before a run's last: one if a letter follows the run, and one for each letter
 * before it that has no weight at that level, as ideographs have none. So that level is taken from the text with fillers in their place.
 */
final class LibcKeys implements UnaryOperator<byte[]> {
    private static final String ACUTE = "\u0301";
    private static final String GRAVE = "\u0300";

    /** It is read backwards, and has no weight at the second level. */
    private static final char FILLER = 1;

    /** How the second level reads a character. */
    private enum Reading {
        FORWARD,
        WEIGHTLESS,
        BACKWARD,
        /** The locale lacks it, as en_US lacks Korean, and reads a filler for each of its bytes. */
        UNDEFINED
    }

    private final LibcLocale locale;

    private final Map<Integer, Reading> readings = new ConcurrentHashMap<>();

    private LibcKeys(LibcLocale locale) {
        this.locale = locale;
    }

    /** The plain keys or the corrected ones, whichever agree with this library's {@code strcoll}. */
    static Optional<UnaryOperator<byte[]>> of(LibcLocale locale) {
        return Stream.<UnaryOperator<byte[]>>of(locale::transform, new LibcKeys(locale))
                .filter(keys -> agree(keys, locale))
                .findFirst();
    }

    private static boolean agree(UnaryOperator<byte[]> keys, LibcLocale locale) {
        List<byte[]> sorted = CollationSamples.sorted().stream()
                .map(text -> text.getBytes(UTF_8))
                .map(text -> Map.entry(new ByteKey(keys.apply(text)), text))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .toList();
        return IntStream.range(1, sorted.size()).allMatch(i -> locale.compare(sorted.get(i - 1), sorted.get(i)) <= 0);
    }

    @Override
    public byte[] apply(byte[] text) {
        byte[] key = locale.transform(text);
        String whole = new String(text, UTF_8);
        String seen = withoutSkipped(whole);
        if (seen.equals(whole)) {
            return key;
        }
        int firstEnd = levelEnd(key, 0);
        int secondEnd = levelEnd(key, firstEnd + 1);
        return new ByteSink()
                .putRaw(key, 0, firstEnd)
                .putByte(1)
                .putRaw(secondLevel(seen))
                .putRaw(key, secondEnd, key.length - secondEnd)
                .take();
    }

    private String withoutSkipped(String text) {
        int[] characters = text.codePoints()
                .flatMap(character -> reading(character) == Reading.UNDEFINED
                        ? fillersFor(character).chars()
                        : IntStream.of(character))
                .toArray();
        boolean skips = false;
        int weightless = 0;
        for (int start = 0; start < characters.length; ) {
            int end = start;
            while (end < characters.length && reading(characters[end]) == Reading.BACKWARD) {
                end++;
            }
            if (end == start
                    || (end > start + 1 && start > 0 && isOneLetter(characters[start - 1], characters[start]))) {
                weightless = reading(characters[start++]) == Reading.WEIGHTLESS ? weightless + 1 : 0;
                continue;
            }
            int firstSkipped = Math.max(start, end - 1 - weightless - (end < characters.length ? 1 : 0));
            Arrays.fill(characters, firstSkipped, end - 1, FILLER);
            skips |= firstSkipped < end - 1;
            // The letter that ends a run is read with it.
            start = end + 1;
            weightless = 0;
        }
        return skips ? new String(characters, 0, characters.length) : text;
    }

    private static String fillersFor(int character) {
        return String.valueOf(FILLER).repeat(Character.toString(character).getBytes(UTF_8).length);
    }

    /** Whether two characters sort as one letter, as a Cyrillic letter and a breve can. */
    private boolean isOneLetter(int letter, int mark) {
        String first = Character.toString(letter);
        String second = Character.toString(mark);
        return mark > 0x7F
                && reading(letter) == Reading.FORWARD
                && !Arrays.equals(
                        secondLevel(first + second),
                        new ByteSink()
                                .putRaw(secondLevel(first))
                                .putRaw(secondLevel(second))
                                .take());
    }

    /** Two marks change places if the character between them belongs to their run. */
    private Reading reading(int character) {
        return readings.computeIfAbsent(character, unused -> {
            String text = Character.toString(character);
            if (character > 0x7F
                    && Arrays.equals(
                            locale.transform(text.getBytes(UTF_8)),
                            locale.transform(fillersFor(character).getBytes(UTF_8)))) {
                return Reading.UNDEFINED;
            }
            byte[] grave = secondLevel(GRAVE);
            boolean isBackward = grave.length > 0
                    && Arrays.equals(Arrays.copyOf(secondLevel(ACUTE + text + GRAVE), grave.length), grave);
            return isBackward ? Reading.BACKWARD : secondLevel(text).length == 0 ? Reading.WEIGHTLESS : Reading.FORWARD;
        });
    }

    private byte[] secondLevel(String text) {
        byte[] key = locale.transform(text.getBytes(UTF_8));
        int start = Math.min(levelEnd(key, 0) + 1, key.length);
        return Arrays.copyOfRange(key, start, levelEnd(key, start));
    }

    private static int levelEnd(byte[] key, int from) {
        int end = Math.min(from, key.length);
        while (end < key.length && key[end] != 1) {
            end++;
        }
        return end;
    }
}
