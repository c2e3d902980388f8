package dev.lockstep.sql.internal.binder;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.expression.Expression;
import dev.lockstep.operators.internal.expression.Expressions;
import dev.lockstep.operators.internal.plan.Plan;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Binds whole queries, under a catalog and the WITH definitions around them. */
public final class QueryBinder {
    private static final int MAX_OPERATORS = 5_000;
    private static final int MAX_DEPTH = 300;

    private final Catalog catalog;
    private final Map<String, BoundQuery> definitions;
    private final IdentityHashMap<Plan.Aggregate, Integer> writtenGroups;

    private QueryBinder(
            Catalog catalog,
            Map<String, BoundQuery> definitions,
            IdentityHashMap<Plan.Aggregate, Integer> writtenGroups) {
        this.catalog = catalog;
        this.definitions = definitions;
        this.writtenGroups = writtenGroups;
    }

    /** Binds the query of a view, whose columns must all be readable and differently named. */
    public static BoundView bindView(QuerySyntax query, List<Name> columnNames, Catalog catalog) {
        QueryBinder binder = new QueryBinder(catalog, Map.of(), new IdentityHashMap<>());
        BoundQuery bound = binder.bind(query);
        Set<String> names = new LinkedHashSet<>();
        for (Field field : Field.renamed(bound.fields(), columnNames)) {
            Location location = field.read().location();
            if (!names.add(field.name())) {
                throw location.error(
                                ErrorCode.SQL_AMBIGUOUS_NAME, "the view has two columns named \"" + field.name() + "\"")
                        .with(Fact.COLUMN, field.name());
            }
        }
        return new BoundView(bound.plan(), List.copyOf(names), binder.writtenGroups);
    }

    BoundQuery bind(QuerySyntax query) {
        BoundQuery bound;
        if (query instanceof QuerySyntax.With with) {
            bound = with(with);
        } else if (query instanceof QuerySyntax.Combined union) {
            bound = bind(union.first());
            for (QuerySyntax.Branch branch : union.branches()) {
                Location location = branch.query().location();
                if (branch.operator() != QuerySyntax.SetOperator.UNION || !branch.all()) {
                    throw location.unsupported("a set operation other than UNION ALL");
                }
                bound = unionAll(bound, bind(branch.query()), location);
                checkSize(bound.input(), 1, location);
            }
        } else if (query instanceof QuerySyntax.Select select
                && select.distinctOn().isEmpty()
                && select.windows().isEmpty()
                && !select.items().isEmpty()) {
            bound = SelectBinder.bind(select, this);
        } else {
            throw query.location().unsupported("this form of query");
        }
        checkSize(bound.input(), 1, query.location());
        return bound;
    }

    /** Counts operators. Each use of a WITH query repeats its plan, so a short query can have a huge one. */
    private static int checkSize(Plan plan, int depth, Location location) {
        location.checkLimit("levels of operators", depth, MAX_DEPTH);
        int size = 1;
        for (Plan input : plan.inputs()) {
            size += checkSize(input, depth + 1, location);
            location.checkLimit("operators", size, MAX_OPERATORS);
        }
        return size;
    }

    private BoundQuery with(QuerySyntax.With with) {
        if (with.recursive()) {
            throw with.location().unsupported("WITH RECURSIVE");
        }
        QueryBinder inner = new QueryBinder(catalog, new HashMap<>(definitions), writtenGroups);
        Set<String> names = new HashSet<>();
        for (QuerySyntax.Definition definition : with.definitions()) {
            Name name = definition.name();
            if (!names.add(name.text())) {
                throw name.location().error(ErrorCode.SQL_AMBIGUOUS_NAME, "WITH defines " + name + " twice");
            }
            BoundQuery query = inner.bind(definition.query()).projected();
            inner.definitions.put(
                    name.text(), new BoundQuery(query.input(), Field.renamed(query.fields(), definition.columns())));
        }
        return inner.bind(with.body());
    }

    /** PostgreSQL settles types two branches at a time, from the left. */
    private static BoundQuery unionAll(BoundQuery left, BoundQuery right, Location location) {
        if (left.fields().size() != right.fields().size()) {
            throw location.invalid("each branch of a UNION must have the same number of columns");
        }
        List<Type> types = new ArrayList<>();
        for (int i = 0; i < left.fields().size(); i++) {
            Bound second = right.fields().get(i).value();
            types.add(Coercion.commonType("UNION", List.of(left.fields().get(i).value(), second), second.location()));
        }
        List<Plan> branches =
                Stream.concat(branches(left, types), branches(right, types)).toList();
        return left.over(new Plan.UnionAll(branches, types));
    }

    private static Stream<Plan> branches(BoundQuery query, List<Type> types) {
        List<Expression> converted = IntStream.range(0, types.size())
                .mapToObj(i -> Coercion.toKind(
                        query.fields().get(i).value(), types.get(i).kind()))
                .toList();
        return query.input() instanceof Plan.UnionAll union && converted.equals(Expressions.references(union.types()))
                ? union.inputs().stream()
                : Stream.of(new Plan.Project(query.input(), converted));
    }

    Optional<BoundQuery> definition(RelationName name) {
        return name.schema() == null ? Optional.ofNullable(definitions.get(name.name())) : Optional.empty();
    }

    Relation relation(RelationName name, Location location) {
        try {
            return catalog.find(name)
                    .orElseThrow(() -> ErrorCode.SQL_UNKNOWN_NAME
                            .error("no table or view is named \"" + name + "\"")
                            .with(Fact.TABLE, name));
        } catch (LockstepException e) {
            throw e.code().facts().contains(Fact.POSITION) ? location.locate(e) : e;
        }
    }

    void noteWrittenGroups(Plan.Aggregate aggregate, int count) {
        writtenGroups.put(aggregate, count);
    }
}
