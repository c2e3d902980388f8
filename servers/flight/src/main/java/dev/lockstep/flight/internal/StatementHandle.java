package dev.lockstep.flight.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.ListValue;
import com.google.protobuf.NullValue;
import com.google.protobuf.Value;
import dev.lockstep.format.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A prepared statement's SQL and bound values. Its client keeps it, so one that is never closed costs the server nothing. */
record StatementHandle(String sql, List<@Nullable String> arguments) {
    static StatementHandle of(String sql) {
        return new StatementHandle(sql, List.of());
    }

    static StatementHandle decode(ByteString bytes) {
        List<Value> values;
        try {
            values = ListValue.parseFrom(bytes).getValuesList();
        } catch (InvalidProtocolBufferException e) {
            values = List.of();
        }
        if (values.isEmpty()) {
            throw ErrorCode.BAD_ARGUMENT.error("this is not the handle of a prepared statement");
        }
        List<@Nullable String> arguments = new ArrayList<>();
        values.stream().skip(1).forEach(value -> arguments.add(value.hasStringValue() ? value.getStringValue() : null));
        return new StatementHandle(values.get(0).getStringValue(), arguments);
    }

    ByteString encode() {
        ListValue.Builder values = ListValue.newBuilder().addValues(valueOf(sql));
        arguments.forEach(argument -> values.addValues(valueOf(argument)));
        return values.build().toByteString();
    }

    private static Value.Builder valueOf(@Nullable String text) {
        return text == null
                ? Value.newBuilder().setNullValue(NullValue.NULL_VALUE)
                : Value.newBuilder().setStringValue(text);
    }
}
