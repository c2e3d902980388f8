package dev.lockstep.operators.internal.collation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.mysql.CharacterWeights;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.KeyWriter;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.Collation;
import dev.lockstep.format.internal.type.CollationSamples;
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
    public static final TextOrder CODE_POINT =
            new TextOrder("C", "code points", UnaryOperator.identity(), Optional.empty());

    private static final Map<Collation, TextOrder> AVAILABLE = new ConcurrentHashMap<>();

    private final UnaryOperator<byte[]> textKey;
    private final Optional<CharacterWeights> weights;
    private final boolean lacksWeights;

    private TextOrder(
            String name, String signature, UnaryOperator<byte[]> textKey, Optional<CharacterWeights> weights) {
        super(name, "order of " + signature, Optional.empty());
        this.textKey = textKey;
        this.weights = weights;
        this.lacksWeights = false;
    }

    private TextOrder(Collation collation, Supplier<LockstepException> refusal) {
        super(collation.name(), "no order of " + collation, Optional.of(refusal));
        this.textKey = text -> {
            throw refusal.get();
        };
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
                                        .flatMap(LibcKeys::of)
                                        .map(keys -> deterministic(collation, LibcLocale.version(), keys)));
            case ICU ->
                checked(collation, Icu.keys(collation).map(keys -> deterministic(collation, Icu.version(), keys)));
        };
    }

    /** As in PostgreSQL, texts that the library calls equal go by their bytes. Its keys hold no zero. */
    private static TextOrder deterministic(Collation collation, String libraryVersion, UnaryOperator<byte[]> keys) {
        UnaryOperator<byte[]> textKey = text ->
                new ByteSink().putRaw(keys.apply(text)).putByte(0).putRaw(text).take();
        // A locale's data can change while the library keeps its version.
        String sampleKeys = CollationSamples.sorted().stream()
                .map(sample -> HexFormat.of().formatHex(keys.apply(sample.getBytes(UTF_8))))
                .collect(Collectors.joining());
        String signature = String.join(
                " ",
                collation.provider().name(),
                collation.locale(),
                collation.version(),
                libraryVersion,
                digest(collation.rules() + sampleKeys));
        return new TextOrder(collation.name(), signature, textKey, Optional.empty());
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
        List<String> sorted = collation.answers().stream()
                .flatMap(answers -> answers.sorted().lines())
                .toList();
        List<byte[]> keys =
                sorted.stream().map(text -> textKey.apply(text.getBytes(UTF_8))).toList();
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
                        collation + " " + digest(collation.rules()),
                        text -> weights.key(new String(text, UTF_8)),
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
        KeyWriter key = new KeyWriter(textKey);
        key.putValue(layout, value);
        return key.finish();
    }

    /** Equal for the characters that an order which is not deterministic calls equal. */
    public ByteKey weightOf(int character) {
        return new ByteKey(weights.orElseThrow().of(character));
    }
}
