package dev.lockstep.operators.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.type.CollationSamples;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keys that sort as {@code strcoll} does, which is what PostgreSQL calls. Operators keep their state in the order of keys, so
 * they cannot call it themselves.
 *
 * <p>The keys of glibc's {@code strxfrm} differ from it in one way. A key has a level for letters, one for accents, and
 * further ones, with the byte 1 between them. At the second level, runs of digits, punctuation and marks are read backwards.
 * Where a letter follows such a run, {@code strcoll} skips the run's last character but one. So the second level is taken
 * from the text without those characters.
 */
final class LibcKeys implements UnaryOperator<byte[]> {
    private static final String ACUTE = "\u0301";
    private static final String GRAVE = "\u0300";
    private static final byte UNKNOWN = 0;
    private static final byte FORWARD = 1;
    private static final byte BACKWARD = 2;

    private final LibcLocale locale;

    /** By character. Threads that race here write the same value. */
    private final byte[] directions = new byte[Character.MAX_CODE_POINT + 1];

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
        byte[] seen = withoutSkipped(new String(text, UTF_8)).getBytes(UTF_8);
        if (seen.length == text.length) {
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
        int[] characters = text.codePoints().toArray();
        StringBuilder seen = new StringBuilder();
        for (int i = 0; i < characters.length; i++) {
            if (i + 2 >= characters.length
                    || !isBackward(characters[i])
                    || !isBackward(characters[i + 1])
                    || isBackward(characters[i + 2])) {
                seen.appendCodePoint(characters[i]);
            }
        }
        return seen.toString();
    }

    /** Two marks change places if the character between them belongs to their run. */
    private boolean isBackward(int character) {
        if (directions[character] == UNKNOWN) {
            byte[] around = secondLevel((ACUTE + Character.toString(character) + GRAVE).getBytes(UTF_8));
            byte[] grave = secondLevel(GRAVE.getBytes(UTF_8));
            boolean startsWithGrave = grave.length > 0 && Arrays.equals(Arrays.copyOf(around, grave.length), grave);
            directions[character] = startsWithGrave ? BACKWARD : FORWARD;
        }
        return directions[character] == BACKWARD;
    }

    private byte[] secondLevel(byte[] text) {
        byte[] key = locale.transform(text);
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
