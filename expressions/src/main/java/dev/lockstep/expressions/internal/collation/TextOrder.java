package dev.lockstep.expressions.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.collation.CollationSamples;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.CharacterWeights;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.Layout;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How a collation compares text, as keys whose bytes compare the same way. Any thread may use it. */
public final class TextOrder extends CollationRule {
    public static final TextOrder CODE_POINT = new TextOrder(
            "C", "code points", new Sorter(UnaryOperator.identity(), Arrays::compareUnsigned), Optional.empty());

    private static final Map<Collation, TextOrder> AVAILABLE = new ConcurrentHashMap<>();

    private final Sorter sorter;
    private final Optional<CharacterWeights> weights;
    private final boolean lacksWeights;

    private TextOrder(String name, String signature, Sorter sorter, Optional<CharacterWeights> weights) {
        super(name, "order of " + signature, Optional.empty());
        this.sorter = sorter;
        this.weights = weights;
        this.lacksWeights = false;
    }

    private TextOrder(Collation collation, Supplier<LockstepException> refusal) {
        super(collation.name(), "no order of " + collation.name(), Optional.of(refusal));
        this.sorter = Sorter.byKeys(text -> {
            throw refusal.get();
        });
        this.weights = Optional.empty();
        this.lacksWeights = collation.provider() == Collation.Provider.MYSQL;
    }

    /** It never fails. An order that this machine lacks fails when it is used. */
    public static TextOrder of(Collation collation) {
        TextOrder order = AVAILABLE.get(collation);
        if (order == null) {
            order = failedAtSource(collation)
                    .map(refusal -> new TextOrder(collation, refusal))
                    .orElseGet(() -> load(collation));
            if (order.isAvailable()) {
                AVAILABLE.put(collation, order);
            }
        }
        return order;
    }

    private static TextOrder load(Collation collation) {
        // Some C libraries, such as musl, sort by code point in every locale.
        if (collation.answers().isPresent()
                && CODE_POINT.disagreement(collation).isEmpty()) {
            return CODE_POINT;
        }
        String locale = collation.locale();
        return switch (collation.provider()) {
            case BUILTIN -> CODE_POINT;
            case MYSQL -> ofWeights(collation);
            case LIBC ->
                LibcLocale.isC(locale)
                        ? CODE_POINT
                        : checked(
                                collation,
                                LibcLocale.open(locale)
                                        .flatMap(libc -> LibcKeys.of(libc).map(keys -> new Sorter(keys, libc::compare)))
                                        .map(library -> deterministic(collation, LibcLocale.version(), library)));
            case ICU ->
                checked(
                        collation,
                        Icu.sorter(collation).map(library -> deterministic(collation, Icu.version(), library)));
        };
    }

    /** As in PostgreSQL, texts that the library calls equal go by their bytes. Its keys hold no zero. */
    private static TextOrder deterministic(Collation collation, String libraryVersion, Sorter library) {
        UnaryOperator<byte[]> keys = library.keys();
        Sorter sorter = new Sorter(
                text -> new ByteSink()
                        .putRaw(keys.apply(text))
                        .putByte(0)
                        .putRaw(text)
                        .take(),
                library.comparator().thenComparing(Arrays::compareUnsigned));
        // A locale's data can change while the library keeps its version.
        String sampleKeys = CollationSamples.sorted().stream()
                .map(sample -> HexFormat.of().formatHex(keys.apply(sample.getBytes(UTF_8))))
                .collect(Collectors.joining());
        String signature = String.join(
                " ",
                providerTag(collation),
                collation.locale(),
                collation.version(),
                libraryVersion,
                digest(collation.rules() + sampleKeys));
        return new TextOrder(collation.name(), signature, sorter, Optional.empty());
    }

    private static TextOrder checked(Collation collation, Optional<TextOrder> order) {
        Optional<String> problem = order.isEmpty()
                ? Optional.of("which this machine lacks")
                : order.get().disagreement(collation);
        return problem.isEmpty()
                ? order.orElseThrow()
                : new TextOrder(collation, unavailable(collation, collation.locale(), problem.get()));
    }

    private Optional<String> disagreement(Collation collation) {
        List<String> sorted = collation.sortedSamples();
        List<byte[]> keys = sorted.stream()
                .map(text -> sorter.keys().apply(text.getBytes(UTF_8)))
                .toList();
        return IntStream.range(1, sorted.size())
                .filter(i -> Arrays.compareUnsigned(keys.get(i - 1), keys.get(i)) > 0)
                .mapToObj(i -> "under which the source sorts '" + sorted.get(i - 1) + "' before '" + sorted.get(i)
                        + "', and this machine after it")
                .findFirst();
    }

    private static TextOrder ofWeights(Collation collation) {
        if (collation.rules().isEmpty()) {
            return new TextOrder(
                    collation,
                    () -> ErrorCode.VIEW_MAY_DIFFER
                            .error(
                                    "the result depends on the order of text under " + collation
                                            + ", whose weights Lockstep cannot learn, so its rows could differ from the server's")
                            .with(Fact.REMEDY, Caveat.Hazard.LOOSE_TEXT.acceptance()));
        }
        CharacterWeights weights = CharacterWeights.decode(collation.rules());
        return weights.isCodePointOrder()
                ? CODE_POINT
                : new TextOrder(
                        collation.name(),
                        collation.name() + " " + digest(collation.rules()),
                        Sorter.byKeys(text -> weights.key(new String(text, UTF_8))),
                        Optional.of(weights));
    }

    @SuppressWarnings("ReferenceEquality") // There is one such order, and this is asked for each row.
    public boolean isCodePoint() {
        return this == CODE_POINT;
    }

    /** Whether it is one of MySQL's that no server has given the weights of. */
    public boolean lacksWeights() {
        return lacksWeights;
    }

    /** Whether only the same texts are equal. */
    public boolean isDeterministic() {
        return weights.isEmpty();
    }

    /** Whether it calls different characters equal. */
    public boolean isLoose() {
        return weights.filter(CharacterWeights::ignoresCaseOrAccents).isPresent();
    }

    /** An order that has the same equal texts, at the least cost. */
    public TextOrder forEquality() {
        return isDeterministic() ? CODE_POINT : this;
    }

    /** The key of a text, an array or a jsonb. None is a prefix of another. */
    public byte[] key(Layout layout, Object value) {
        KeyWriter key = new KeyWriter(sorter.keys());
        key.putValue(layout, value);
        return key.finish();
    }

    /** Compares two values as their keys do. */
    public int compare(Layout layout, Object left, Object right) {
        return layout == Layout.BYTES
                ? sorter.comparator().compare((byte[]) left, (byte[]) right)
                : Arrays.compareUnsigned(key(layout, left), key(layout, right));
    }

    /** Equal for the characters that an order which is not deterministic calls equal. */
    public ByteKey weightOf(int character) {
        return new ByteKey(weights.orElseThrow().of(character));
    }
}
