package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The values of a query's parameters, as text. Like a quoted string, each takes its type from its use. */
public final class QueryArguments {
    private final List<@Nullable String> values;
    private final Map<Integer, Type> firstUses = new HashMap<>();

    public QueryArguments(List<@Nullable String> values) {
        this.values = values;
    }

    public BoundValue bind(Term.Parameter parameter, StatementLocale locale) {
        return BoundValue.untyped(values.get(parameter.index()), parameter.location(), locale, type -> {
            firstUses.putIfAbsent(parameter.index(), type);
            return type;
        });
    }

    /** The types that they have taken. */
    public List<Type> types() {
        return Lists.map(Lists.range(0, values.size()), index -> firstUses.getOrDefault(index, Type.TEXT));
    }
}
