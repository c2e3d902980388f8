package dev.lockstep.operators.internal.aggregate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.ArrayValues;
import dev.lockstep.format.internal.type.Jsonb;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.AggregateCall;
import dev.lockstep.plan.internal.AggregateFunction;
import dev.lockstep.plan.internal.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds the result of STRING_AGG, ARRAY_AGG or a JSON aggregate from its items, each a row of the call's arguments. */
public final class CollectedValue {
    private static final int MAX_BYTES = 16 << 20;

    private static final byte[] COMMA = ", ".getBytes(UTF_8);

    private final AggregateFunction function;
    private final List<Type> types;
    private final ByteSink joined = new ByteSink();
    private final Map<String, byte[]> members = new HashMap<>();
    private boolean isEmpty = true;
    private long bytes;

    public CollectedValue(AggregateCall call, List<Type> inputTypes) {
        this.function = (AggregateFunction) call.function();
        this.types = Lists.pick(inputTypes, call.arguments());
    }

    public void add(byte[] item) {
        bytes += item.length;
        if (bytes > MAX_BYTES) {
            throw ErrorCode.VALUE_OUT_OF_RANGE.error("an aggregate collects more than 16 MiB for one value");
        }
        List<@Nullable Object> values = function == AggregateFunction.ARRAY_AGG ? List.of() : RowReader.valuesOf(item);
        switch (function) {
            case ARRAY_AGG -> joined.putRaw(item);
            case STRING_AGG -> separate((byte[]) values.get(1)).putRaw((byte[]) requireNonNull(values.get(0)));
            case JSONB_AGG -> separate(COMMA).putRaw(Jsonb.of(types.get(0), values.get(0)));
            case JSON_AGG -> {
                separate(COMMA);
                separate(values.size() > 1 && values.get(0) != null ? (byte[]) values.get(1) : null)
                        .putRaw(json(values.get(0)));
            }
            case JSONB_OBJECT_AGG -> members.put(name(values.get(0)), Jsonb.of(types.get(1), values.get(1)));
            case JSON_OBJECT_AGG ->
                separate(COMMA)
                        .putRaw(Jsonb.string(name(values.get(0))))
                        .putRaw(" : ".getBytes(UTF_8))
                        .putRaw(json(values.get(1)));
            default -> throw new IllegalStateException(function + " collects nothing");
        }
        isEmpty = false;
    }

    private ByteSink separate(byte @Nullable [] separator) {
        return isEmpty || separator == null ? joined : joined.putRaw(separator);
    }

    /** The json aggregates take values that are json already. */
    private static byte[] json(@Nullable Object value) {
        return value == null ? "null".getBytes(UTF_8) : (byte[]) value;
    }

    private String name(@Nullable Object key) {
        if (key == null) {
            throw ErrorCode.VALUE_INVALID.error("the key of a JSON object is null");
        }
        return new String(requireNonNull(Jsonb.text(Jsonb.of(types.get(0), key))), UTF_8);
    }

    public void write(RowWriter out) {
        if (isEmpty) {
            out.putNull();
            return;
        }
        out.putBytes(
                switch (function) {
                    case ARRAY_AGG -> ArrayValues.of(types.get(0), RowReader.valuesOf(joined.take()));
                    case JSONB_AGG, JSON_AGG -> enclosed("[", "]");
                    case JSON_OBJECT_AGG -> enclosed("{ ", " }");
                    case JSONB_OBJECT_AGG -> Jsonb.object(members);
                    default -> joined.take();
                });
    }

    private byte[] enclosed(String opening, String closing) {
        return new ByteSink()
                .putRaw(opening.getBytes(UTF_8))
                .putRaw(joined.take())
                .putRaw(closing.getBytes(UTF_8))
                .take();
    }
}
