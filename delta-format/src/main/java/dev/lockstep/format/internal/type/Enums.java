package dev.lockstep.format.internal.type;

import java.util.Collection;
import java.util.List;
import java.util.Optional;

/** The names of enum types. A name includes its schema unless that is {@code public}. */
public final class Enums {
    private Enums() {}

    public static Type type(RelationName name, List<String> labels) {
        return Type.enumOf(spelled(name), labels);
    }

    /** The only enum of this name among some types and their elements. Without a schema, the name may be in any. */
    public static Optional<Type> find(Collection<Type> types, RelationName name) {
        List<Type> enums = types.stream()
                .map(Type::scalar)
                .filter(type -> type.kind() == Kind.ENUM)
                .distinct()
                .toList();
        List<Type> found =
                enums.stream().filter(type -> type.name().equals(spelled(name))).toList();
        if (found.isEmpty() && name.schema() == null) {
            found = enums.stream()
                    .filter(type -> type.name().endsWith("." + name.name()))
                    .toList();
        }
        return found.size() == 1 ? Optional.of(found.get(0)) : Optional.empty();
    }

    private static String spelled(RelationName name) {
        return "public".equals(name.schema()) ? name.name() : name.toString();
    }
}
