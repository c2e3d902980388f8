package dev.lockstep.sql.internal.binder.planning;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.expressions.internal.Expressions;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.correlation.Parameters;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The parameters of one view. Each has a number of its own, so none is mistaken for another at any depth. */
public final class Placeholders {
    private final Map<Placeholder, Expression.Parameter> parameters = new HashMap<>();
    private final Map<Expression.Parameter, Placeholder> meanings = new HashMap<>();
    private final Map<Expression, Correlation> origins = new HashMap<>();
    private int count;

    public Expression.Parameter newParameter(Type type) {
        return new Expression.Parameter(count++, type);
    }

    /** Equal placeholders get the same parameter, and so are computed once. */
    public Expression standFor(Placeholder placeholder, Type type) {
        Expression.Parameter parameter = parameters.computeIfAbsent(placeholder, unused -> newParameter(type));
        meanings.put(parameter, placeholder);
        return parameter;
    }

    /** The same for one of the lookups that a subquery comes down to. */
    public Expression standFor(Placeholder.Lookup lookup, Correlation subquery) {
        Expression parameter = standFor(lookup, lookup.subquery().types().get(0));
        origins.putIfAbsent(parameter, subquery);
        return parameter;
    }

    Correlation originOf(Expression lookup) {
        return requireNonNull(origins.get(lookup));
    }

    @Nullable
    public Placeholder meaningOf(Expression expression) {
        return expression instanceof Expression.Parameter parameter ? meanings.get(parameter) : null;
    }

    /** What an expression is computed from, one level down. */
    List<Expression> partsOf(Expression expression) {
        Placeholder placeholder = meaningOf(expression);
        return placeholder == null ? expression.operands() : placeholder.inputs();
    }

    /** The parts of some expressions that pass a test, each once, without those within them. */
    public List<Expression> outermost(List<Expression> expressions, Predicate<Expression> test) {
        Set<Expression> found = new LinkedHashSet<>();
        collect(expressions, test, new HashSet<>(), found);
        return List.copyOf(found);
    }

    private void collect(
            List<Expression> expressions, Predicate<Expression> test, Set<Expression> seen, Set<Expression> found) {
        for (Expression expression : expressions) {
            if (test.test(expression)) {
                found.add(expression);
            } else if (!(expression instanceof Expression.Parameter) || seen.add(expression)) {
                collect(partsOf(expression), test, seen, found);
            }
        }
    }

    /** The columns and the values of queries around that some expressions read, also within their subqueries. */
    public List<Expression> leavesOf(List<Expression> expressions) {
        Set<Expression> seen = new LinkedHashSet<>();
        Queue<Expression> rest = new ArrayDeque<>(expressions);
        while (!rest.isEmpty()) {
            Expression part = rest.remove();
            boolean isLeaf = part instanceof Expression.ColumnRef || part instanceof Expression.Parameter;
            if (!isLeaf || seen.add(part)) {
                rest.addAll(partsOf(part));
                if (meaningOf(part) instanceof Placeholder.Lookup lookup) {
                    rest.addAll(Parameters.in(lookup.subquery()));
                }
            }
        }
        return seen.stream().filter(part -> meaningOf(part) == null).toList();
    }

    /** The placeholders of one kind in some expressions, by their parameters. */
    public <T extends Placeholder> Map<Expression, T> find(Class<T> kind, List<Expression> expressions) {
        Map<Expression, T> found = new LinkedHashMap<>();
        outermost(expressions, part -> kind.isInstance(meaningOf(part)))
                .forEach(part -> found.put(part, kind.cast(meaningOf(part))));
        return found;
    }

    public boolean areIn(Expression expression) {
        return Expressions.contains(expression, part -> meaningOf(part) != null);
    }
}
