package dev.lockstep.sql.internal;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How a view's SQL spells the enums that have been renamed since it was written. Its casts and literals then follow a
 * renamed type or label, unless another label has taken the old text.
 *
 * @param written by enum, the same one under the name and with the labels that the SQL uses. Each label keeps its place.
 */
public record EnumSpellings(Map<Type, Type> written) {
    public static final EnumSpellings NONE = new EnumSpellings(Map.of());

    public EnumSpellings {
        written = Collections.unmodifiableMap(new LinkedHashMap<>(written));
    }

    /** A type as the SQL spells it. */
    public Type of(Type type) {
        Type scalar = written.getOrDefault(type.scalar(), type.scalar());
        return scalar.equals(type.scalar()) ? type : type.kind() == Kind.ARRAY ? Type.arrayOf(scalar) : scalar;
    }

    /**
     * How the SQL spells an enum that has taken the place of another.
     *
     * @param renamed the new text of each label that has one
     */
    public Type after(Type before, Type after, Map<String, String> renamed) {
        Type known = of(before);
        Map<String, String> spelled = new HashMap<>();
        for (int i = 0; i < before.labels().size(); i++) {
            String label = before.labels().get(i);
            if (!after.labels().contains(known.labels().get(i))) {
                spelled.put(renamed.getOrDefault(label, label), known.labels().get(i));
            }
        }
        List<String> labels = Lists.map(after.labels(), label -> spelled.getOrDefault(label, label));
        return Type.enumOf(known.name(), labels);
    }

    /** Only those that differ, of the enums among some types and their elements. */
    public EnumSpellings within(Collection<Type> types) {
        List<Type> scalars = types.stream().map(Type::scalar).toList();
        Map<Type, Type> kept = new LinkedHashMap<>(written);
        kept.entrySet()
                .removeIf(entry ->
                        !scalars.contains(entry.getKey()) || entry.getKey().equals(entry.getValue()));
        return new EnumSpellings(kept);
    }
}
