package dev.lockstep.sql.internal.binder.value;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.PredefinedCollations;
import dev.lockstep.sql.internal.syntax.Term;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Gives the terms of one statement their collations. */
public final class TermCollations {
    private final SourceLocale source;
    private final Function<RelationName, Optional<Collation>> declared;
    private final boolean ignoresMySql;
    private final Collation byDefault;
    private final IdentityHashMap<Term, CollationDerivation> known = new IdentityHashMap<>();

    /** @param declared the collations that the flow has created */
    TermCollations(SourceLocale source, Function<RelationName, Optional<Collation>> declared, boolean ignoresMySql) {
        this.source = source;
        this.declared = declared;
        this.ignoresMySql = ignoresMySql;
        this.byDefault = source.defaultCollation().asDefault();
    }

    /** The collation of a value that has none of its own. MySQL compares the strings in a JSON document exactly. */
    public CollationDerivation byDefault(Type type) {
        Kind kind = type.scalar().kind();
        boolean isExact = byDefault.provider() == Collation.Provider.MYSQL && (kind == Kind.JSON || kind == Kind.JSONB);
        return implicit(isExact ? Collation.CODE_POINT : byDefault);
    }

    private CollationDerivation implicit(Collation collation) {
        return new CollationDerivation(collation, false, Optional.empty(), ignoresMySql);
    }

    public List<CollationDerivation> ofColumns(Relation relation) {
        Map<String, Collation> own = source.collations(relation.name());
        return Lists.map(
                relation.schema().columns(),
                column -> isText(column.type()) && own.containsKey(column.name())
                        ? implicit(own.get(column.name()))
                        : byDefault(column.type()));
    }

    /**
     * The collation that a COLLATE clause names. The source's is preferred, because it has been checked against the
     * server.
     */
    public CollationDerivation explicit(RelationName name, Location location) {
        boolean isBuiltIn = name.schema() == null || name.schema().equals("pg_catalog");
        Optional<Collation> found = isBuiltIn && name.name().equals("default")
                ? Optional.of(byDefault)
                : source.findCollation(name).or(() -> declared.apply(name)).or(() -> PredefinedCollations.find(name));
        Collation collation = found.orElseThrow(() ->
                location.error(ErrorCode.SQL_UNKNOWN_NAME, "no deterministic collation is named \"" + name + "\""));
        return new CollationDerivation(collation, true, Optional.empty(), ignoresMySql);
    }

    /** Records the collation of a term that does not take it from its operands. */
    public void note(Term term, CollationDerivation derivation) {
        known.put(term, derivation);
    }

    /** The collation of a term whose operands have been bound. */
    public CollationDerivation derive(Term term, Type type) {
        CollationDerivation inherited = isText(type) ? of(term) : CollationDerivation.NONE;
        CollationDerivation derivation = byDefault(type).and(inherited, term.location());
        known.put(term, derivation);
        return derivation;
    }

    /** The same for the value that a function makes of some arguments. */
    public CollationDerivation ofResult(Type type, List<BoundValue> arguments, Location location) {
        return byDefault(type)
                .and(isText(type) ? CollationDerivation.of(arguments) : CollationDerivation.NONE, location);
    }

    private CollationDerivation of(Term term) {
        List<Term> operands = contributing(term);
        CollationDerivation common =
                operands.isEmpty() ? known.getOrDefault(term, CollationDerivation.NONE) : CollationDerivation.NONE;
        for (Term operand : operands) {
            common = common.and(known.containsKey(operand) ? known.get(operand) : of(operand), operand.location());
        }
        return common;
    }

    /**
     * The operands that decide a term's collation. Conditions, subscripts, and a call's ORDER BY, FILTER and OVER do
     * not.
     */
    private static List<Term> contributing(Term term) {
        if (term instanceof Term.Operation operation) {
            return operation.operands();
        } else if (term instanceof Term.Call call) {
            return call.arguments();
        } else if (term instanceof Term.Cast cast) {
            return List.of(cast.operand());
        } else if (term instanceof Term.Case choice) {
            return Lists.concat(
                    Lists.map(choice.branches(), Term.When::result),
                    choice.otherwise().stream().toList());
        } else if (term instanceof Term.Subscript subscript) {
            return List.of(subscript.container());
        } else if (term instanceof Term.Slice slice) {
            return List.of(slice.array());
        }
        return term instanceof Term.ArrayOf array ? array.elements() : List.of();
    }

    public static boolean isText(Type type) {
        return type.scalar().kind().isString();
    }
}
