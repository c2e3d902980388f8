package dev.lockstep.sql.internal.binder.call;

import dev.lockstep.expressions.internal.Signature;
import dev.lockstep.expressions.internal.function.Functions;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.sql.internal.binder.value.BoundColumn;
import dev.lockstep.sql.internal.binder.value.BoundValue;
import dev.lockstep.sql.internal.binder.value.Coercion;
import dev.lockstep.sql.internal.syntax.Location;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Binds each column of a function that returns a set to an array of its values. */
final class SetFunctions {
    private static final Map<String, String> ARRAY_TWINS =
            Map.of("regexp_split_to_table", "regexp_split_to_array", "string_to_table", "string_to_array");

    private SetFunctions() {}

    static boolean has(String name) {
        return name.equals("unnest") || !Functions.named(arrayFunction(name)).isEmpty();
    }

    static List<BoundColumn> columns(String name, List<BoundValue> arguments, Location location) {
        if (name.equals("unnest") && !arguments.isEmpty()) {
            return arguments.stream()
                    .map(array -> new BoundColumn(
                            name,
                            BoundValue.typed(
                                    Coercion.cast(
                                            array,
                                            ArrayTerms.array(array).type().plain(),
                                            location),
                                    location)))
                    .toList();
        }
        BoundValue values = call(name, name, arguments, location);
        if (name.matches("jsonb?_each(_text)?")) {
            BoundValue keys = call(name, name.replaceFirst("_each.*", "_object_keys"), arguments, location);
            return List.of(new BoundColumn("key", keys), new BoundColumn("value", values));
        }
        return List.of(new BoundColumn(name.matches("jsonb?_array_elements(_text)?") ? "value" : name, values));
    }

    private static BoundValue call(String written, String name, List<BoundValue> arguments, Location location) {
        List<OverloadCandidate> best = OverloadChoice.ofFunction(arrayFunction(name), arguments);
        if (best.size() != 1) {
            String call =
                    arguments.stream().map(BoundValue::typeName).collect(Collectors.joining(", ", written + "(", ")"));
            throw location.error(
                    ErrorCode.SQL_TYPE_MISMATCH,
                    best.isEmpty() ? "no function fits " + call : "several functions fit " + call + "; add a cast");
        }
        return BoundValue.typed(best.get(0).call(arguments, location), location);
    }

    private static String arrayFunction(String name) {
        return ARRAY_TWINS.getOrDefault(name, Signature.asArray(name));
    }
}
