package dev.lockstep.format.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A MySQL collation that weighs each character by itself, apart from a few pairs. Texts compare as their weights do.
 * Without any weights it compares code points.
 */
public final class CharacterWeights {
    /** Unicode has no characters from here on but tags, variation selectors and those for private use. */
    public static final int LOWER_PLANES_END = 0x34000;

    public static final int TAGS_START = 0xE0000;
    public static final int TAGS_END = 0xE0200;

    /** Stands for all characters beyond the table. */
    public static final int LAST = 0x10FFFD;

    private static final int BELOW_BLANKS = 1;
    private static final int END = 2;
    private static final int ABOVE_BLANKS = 3;

    private final boolean pads;
    private final byte[] weights;

    /** Where each slot's weights end. */
    private final int[] ends;

    private final BitSet missing = new BitSet();
    private final Map<String, byte[]> pairs;
    private final BitSet startsPair = new BitSet();
    private final byte[] blank;

    /**
     * @param pads whether the shorter of two texts counts as filled up with blanks
     * @param bySlot null for a character that the character set lacks. The last one is for all that have no slot.
     */
    public CharacterWeights(boolean pads, List<byte @Nullable []> bySlot, Map<String, byte[]> pairs) {
        this.pads = pads;
        this.pairs = new TreeMap<>(pairs);
        this.ends = new int[bySlot.size()];
        ByteSink all = new ByteSink();
        for (int slot = 0; slot < ends.length; slot++) {
            byte[] weight = bySlot.get(slot);
            missing.set(slot, weight == null);
            ends[slot] = (weight == null ? all : all.putRaw(weight)).size();
        }
        this.weights = all.take();
        pairs.keySet().forEach(pair -> startsPair.set(pair.charAt(0)));
        this.blank = of(' ');
    }

    public static int slotOf(int point) {
        return point < LOWER_PLANES_END
                ? point
                : LOWER_PLANES_END + (point >= TAGS_START && point < TAGS_END ? point : TAGS_END) - TAGS_START;
    }

    /** Whether only the same texts are equal, and they sort by code point. */
    public boolean isCodePointOrder() {
        return !pads && ends.length == 0;
    }

    public boolean ignoresCaseOrAccents() {
        return Arrays.equals(of('a'), of('A')) || Arrays.equals(of('e'), of('é'));
    }

    public byte[] of(int point) {
        ByteSink out = new ByteSink();
        write(point, out);
        return out.take();
    }

    private void write(int point, ByteSink out) {
        int slot = Math.min(slotOf(point), ends.length - 1);
        boolean isKnown = slot >= 0 && !missing.get(slot);
        if (isKnown) {
            out.putRaw(weights, start(slot), ends[slot] - start(slot));
        }
        // A short table means that the server gives all characters beyond it one weight.
        if (!isKnown || slot == slotOf(LAST)) {
            if (slot >= 0) {
                // Six bytes are a whole number of weights of any width.
                out.putByte(0xFF).putByte(0xFF).putByte(0xFF);
            }
            out.putByte(point >> 16).putByte(point >> 8).putByte(point);
        }
    }

    private int start(int slot) {
        return slot == 0 ? 0 : ends[slot - 1];
    }

    /** As the server's {@code WEIGHT_STRING} gives them. */
    public byte[] of(String text) {
        ByteSink out = new ByteSink();
        for (int at = 0; at < text.length(); ) {
            int point = text.codePointAt(at);
            byte[] pair =
                    startsPair.get(point) && at + 1 < text.length() ? pairs.get(text.substring(at, at + 2)) : null;
            if (pair == null) {
                write(point, out);
            } else {
                out.putRaw(pair);
            }
            at += pair == null ? Character.charCount(point) : 2;
        }
        return out.take();
    }

    /**
     * Bytes that compare as the text does. Under padding, the end of a text stands for endless blanks. So each blank says
     * whether what follows its run sorts before or after a blank, and the end lies between the two.
     */
    public byte[] key(String text) {
        byte[] plain = of(text);
        if (!pads) {
            return plain;
        }
        ByteSink out = new ByteSink();
        int blanks = 0;
        for (int at = 0; at < plain.length; at += blank.length) {
            int end = Math.min(plain.length, at + blank.length);
            int side = Arrays.compareUnsigned(plain, at, end, blank, 0, blank.length);
            if (side == 0) {
                blanks++;
                continue;
            }
            for (; blanks > 0; blanks--) {
                out.putRaw(blank).putByte(side < 0 ? BELOW_BLANKS : ABOVE_BLANKS);
            }
            out.putRaw(plain, at, end - at);
        }
        return out.putRaw(blank).putByte(END).take();
    }

    /** Each weight is written as its difference from the one before, which compresses well. */
    public String encode() {
        ByteSink out = new ByteSink().putByte(pads ? 1 : 0).putUnsigned(ends.length);
        for (int slot = 0; slot < ends.length; slot++) {
            int length = ends[slot] - start(slot);
            out.putUnsigned(missing.get(slot) ? 0 : length + 1);
            for (int i = 0; i < length; i++) {
                boolean hasModel = slot > 0 && start(slot - 1) + i < ends[slot - 1];
                out.putByte(weights[start(slot) + i] - (hasModel ? weights[start(slot - 1) + i] : 0));
            }
        }
        out.putList(pairs.entrySet(), pair -> out.putString(pair.getKey()).putBytes(pair.getValue()));
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (OutputStream packed = new DeflaterOutputStream(Base64.getEncoder().wrap(text))) {
            packed.write(out.take());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString(UTF_8);
    }

    public static CharacterWeights decode(String text) {
        ByteSource in;
        try (InputStream packed = new InflaterInputStream(
                new ByteArrayInputStream(Base64.getDecoder().decode(text)))) {
            in = new ByteSource(packed.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        boolean pads = in.getByte() == 1;
        List<byte @Nullable []> bySlot = new ArrayList<>();
        byte[] model = {};
        for (int slots = in.getCount(); slots > 0; slots--) {
            int length = in.getCount() - 1;
            byte[] weight = new byte[Math.max(0, length)];
            for (int i = 0; i < length; i++) {
                weight[i] = (byte) (in.getByte() + (i < model.length ? model[i] : 0));
            }
            bySlot.add(length < 0 ? null : weight);
            model = weight;
        }
        return new CharacterWeights(pads, bySlot, in.getMap(in::getString, in::getBytes));
    }
}
