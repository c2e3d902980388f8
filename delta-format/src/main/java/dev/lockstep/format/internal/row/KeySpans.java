package dev.lockstep.format.internal.row;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of keys, as ascending ranges that neither overlap nor touch. */
public final class KeySpans {
    public static final KeySpans ALL = new KeySpans(List.of(new Span(new byte[0], null)));
    public static final KeySpans NONE = new KeySpans(List.of());

    /** The keys from {@code from} up to but without {@code to}, which may be open. */
    @SuppressWarnings("ArrayRecordComponent") // The arrays are never modified, and spans are not compared.
    public record Span(byte[] from, byte @Nullable [] to) {
        public boolean startsAfter(byte[] key) {
            return Arrays.compareUnsigned(key, from) < 0;
        }

        public boolean endsBefore(byte[] key) {
            return to != null && Arrays.compareUnsigned(key, to) >= 0;
        }
    }

    private final List<Span> spans;

    private KeySpans(List<Span> spans) {
        this.spans = spans;
    }

    /** The keys in any of some spans, which may be empty or overlap. */
    public static KeySpans of(List<Span> any) {
        List<Span> merged = new ArrayList<>();
        for (Span span : any.stream()
                .filter(each -> !each.endsBefore(each.from))
                .sorted(Comparator.comparing(Span::from, Arrays::compareUnsigned))
                .toList()) {
            Span last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
            if (last == null || (last.endsBefore(span.from) && !Arrays.equals(last.to, span.from))) {
                merged.add(span);
            } else if (span.to == null || last.endsBefore(span.to)) {
                merged.set(merged.size() - 1, new Span(last.from, span.to));
            }
        }
        return new KeySpans(merged);
    }

    public List<Span> spans() {
        return spans;
    }

    public boolean isAll() {
        return spans.size() == 1 && spans.get(0).from.length == 0 && spans.get(0).to == null;
    }

    public KeySpans or(KeySpans other) {
        return of(Stream.concat(spans.stream(), other.spans.stream()).toList());
    }

    /** Those of the keys that are not before one. */
    public KeySpans from(byte[] key) {
        return of(spans.stream()
                .map(span -> span.startsAfter(key) ? span : new Span(key, span.to))
                .toList());
    }

    public boolean contains(byte[] key) {
        for (int low = 0, high = spans.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (spans.get(middle).startsAfter(key)) {
                high = middle;
            } else if (spans.get(middle).endsBefore(key)) {
                low = middle + 1;
            } else {
                return true;
            }
        }
        return false;
    }

    public ByteSink write(ByteSink out) {
        return out.putList(
                spans,
                span -> out.putBytes(span.from)
                        .putList(Optional.ofNullable(span.to).stream().toList(), out::putBytes));
    }

    public static KeySpans read(ByteSource in) {
        return of(in.getList(
                () -> new Span(in.getBytes(), in.getOptional(in::getBytes).orElse(null))));
    }
}
