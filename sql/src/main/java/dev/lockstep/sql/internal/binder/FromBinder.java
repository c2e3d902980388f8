package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.JoinKind;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.sql.internal.syntax.FromItem;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Binds a FROM clause. Joins get conditions but no keys yet, and an inner join's condition is a filter above it. */
record FromBinder(QueryBinder queries) {
    /** A plan, and the names for its columns. */
    record Rows(Plan plan, Scope scope) {}

    Rows bind(List<FromItem> items) {
        return items.stream()
                .map(this::bind)
                .reduce((left, right) -> new Rows(
                        join(JoinKind.INNER, left, right, List.of()),
                        left.scope()
                                .plus(right.scope().shifted(left.plan().types().size()))))
                .orElse(new Rows(new Plan.SingleRow(), Scope.EMPTY));
    }

    private Rows bind(FromItem item) {
        if (item instanceof FromItem.Named named) {
            return named(named);
        } else if (item instanceof FromItem.Aliased aliased) {
            return aliased(aliased);
        } else if (item instanceof FromItem.Subquery subquery) {
            BoundQuery query = queries.bind(subquery.query()).projected();
            return new Rows(query.input(), new Scope(query.fields(), List.of()));
        }
        if (item instanceof FromItem.Joined joined && !joined.natural()) {
            return joined(joined);
        }
        throw item.location().unsupported("a function in FROM or a NATURAL JOIN");
    }

    private Rows named(FromItem.Named item) {
        Location location = item.location();
        Optional<BoundQuery> definition = queries.definition(item.name());
        if (definition.isPresent()) {
            BoundQuery query = definition.get();
            return new Rows(query.input(), Scope.of(new Scope.Range(item.name(), query.fields(), List.of(), location)));
        }
        Relation relation = queries.relation(item.name(), location);
        List<Column> columns = relation.schema().columns();
        List<Expression> references = Expressions.references(relation.schema().types());
        List<Integer> all = IntStream.range(0, columns.size()).boxed().toList();
        List<Field> fields = all.stream()
                .map(i -> new Field(columns.get(i).name(), Bound.typed(references.get(i), location)))
                .toList();
        // A key that can be null would not tell its row from one that an outer join has padded.
        List<Expression> key = relation.schema()
                .key()
                .filter(indexes ->
                        indexes.stream().noneMatch(i -> columns.get(i).nullable()))
                .map(indexes -> indexes.stream().map(references::get).toList())
                .orElse(List.of());
        RelationName name = item.name().schema() == null
                ? new RelationName(relation.name().schema(), item.name().name())
                : item.name();
        return new Rows(new Plan.Scan(relation, all), Scope.of(new Scope.Range(name, fields, key, location)));
    }

    private Rows aliased(FromItem.Aliased item) {
        Rows rows = bind(item.item());
        List<Expression> key = item.item() instanceof FromItem.Named
                ? rows.scope().ranges().get(0).key()
                : List.of();
        List<Field> fields = Field.renamed(rows.scope().fields(), item.columns());
        Name alias = item.alias();
        return new Rows(
                rows.plan(), Scope.of(new Scope.Range(RelationName.of(alias.text()), fields, key, alias.location())));
    }

    private Rows joined(FromItem.Joined item) {
        Rows left = bind(item.left());
        Rows right = bind(item.right());
        JoinKind kind = Stream.of(JoinKind.values())
                .filter(each -> each.keepsLeft() == item.keepsLeft() && each.keepsRight() == item.keepsRight())
                .findFirst()
                .orElseThrow();
        Scope rightScope = right.scope().shifted(left.plan().types().size());
        Scope both = left.scope().plus(rightScope);
        List<Expression> conditions = new ArrayList<>();
        item.on()
                .ifPresent(on ->
                        conditions.add(TermBinder.withoutAggregates(both, "ON").condition(on, "ON")));
        Map<String, Field> merged = new LinkedHashMap<>();
        for (Name name : item.using()) {
            Term.Reference column = new Term.Reference(List.of(), name.text(), name.location());
            Bound leftValue = left.scope().resolve(column).read();
            Bound rightValue = rightScope.resolve(column).read();
            conditions.add(OperatorResolution.binary("=", leftValue, rightValue, name.location()));
            Bound value = Bound.typed(merge(kind, leftValue, rightValue), name.location());
            if (merged.put(name.text(), new Field(name.text(), value)) != null) {
                throw name.location().invalid("column " + name + " appears twice in USING");
            }
        }
        List<Field> fields = new ArrayList<>(merged.values());
        both.fields().stream()
                .filter(field -> !merged.containsKey(field.name()))
                .forEach(fields::add);
        return new Rows(join(kind, left, right, conditions), new Scope(fields, both.ranges()));
    }

    /** The one column that USING makes of two. */
    private static Expression merge(JoinKind kind, Bound left, Bound right) {
        Type type = Coercion.commonType("USING", List.of(left, right), left.location());
        Expression fromLeft = Coercion.cast(left, type, left.location());
        Expression fromRight = Coercion.cast(right, type, right.location());
        return switch (kind) {
            case INNER -> !left.type().equals(type) && right.type().equals(type) ? fromRight : fromLeft;
            case LEFT -> fromLeft;
            case RIGHT -> fromRight;
            case FULL -> new Expression.Coalesce(List.of(fromLeft, fromRight), type);
        };
    }

    private static Plan join(JoinKind kind, Rows left, Rows right, List<Expression> conditions) {
        Optional<Expression> condition = Expressions.allOf(conditions);
        boolean inner = kind == JoinKind.INNER;
        Plan join = new Plan.Join(
                kind, left.plan(), right.plan(), List.of(), List.of(), inner ? Optional.empty() : condition);
        return inner && condition.isPresent() ? new Plan.Filter(join, condition.get()) : join;
    }
}
