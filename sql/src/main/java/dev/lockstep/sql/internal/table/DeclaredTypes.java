package dev.lockstep.sql.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.PredefinedCollations;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * The enums, domains, composite types and collations that a flow has declared. Each cursor stands after the statement's
 * first two words.
 */
public final class DeclaredTypes {

    private final EnumStatements enums;
    private final Map<RelationName, Type> domains = new HashMap<>();

    /** Each is a cursor at its attributes, which are read only for a table of that type. */
    private final Map<RelationName, Tokens> composites = new HashMap<>();

    private final List<DeclaredCollation> collations = new ArrayList<>();
    private final Map<RelationName, Optional<Collation>> domainCollations = new HashMap<>();

    /** @param changes takes each altered enum as it was and as it is */
    DeclaredTypes(BiConsumer<Type, Type> changes) {
        enums = new EnumStatements(changes.andThen(
                (old, altered) -> domains.replaceAll((name, base) -> EnumStatements.replaced(base, old, altered))));
    }

    public void create(Tokens tokens) {
        Tokens ahead = tokens.copy();
        RelationName name = ahead.relationName();
        if (ahead.take("as") && ahead.at("(")) {
            composites.put(name, ahead);
        } else {
            enums.create(tokens);
        }
    }

    public void alter(Tokens tokens) {
        enums.alter(tokens);
    }

    /** A domain is its base type. */
    public void createDomain(Tokens tokens) {
        RelationName name = tokens.relationName();
        tokens.take("as");
        TypeName written = TypeName.read(tokens);
        Optional<RelationName> collation =
                tokens.take("collate") ? Optional.of(tokens.relationName()) : Optional.empty();
        domains.put(name, collation.map(own -> collated(resolve(written), own)).orElseGet(() -> resolve(written)));
        domainCollations.put(name, collation.isPresent() ? collation(collation.get()) : collationOf(written));
    }

    public DeclaredCollation createCollation(Tokens tokens) {
        DeclaredCollation declared = DeclaredCollation.read(
                tokens,
                name -> isLoose(name) ? Optional.empty() : collation(name).or(() -> Optional.of(Collation.CODE_POINT)));
        collations.add(0, declared);
        return declared;
    }

    /** Nothing for the default. One that is unknown refuses only the views that depend on it. */
    Optional<Collation> collation(RelationName name) {
        return declared(name)
                .flatMap(DeclaredCollation::collation)
                .or(() -> PredefinedCollations.find(name))
                .or(() -> Optional.of(Collation.of(name.name(), Collation.Provider.LIBC, name.name())))
                .filter(found -> !found.name().equals("default"));
    }

    /** That of a domain. */
    Optional<Collation> collationOf(TypeName type) {
        return find(domainCollations, type.relation()).flatMap(own -> own);
    }

    private Optional<DeclaredCollation> declared(RelationName name) {
        return collations.stream().filter(each -> each.answersTo(name)).findFirst();
    }

    Type resolve(TypeName type) {
        return type.resolve(name -> enums.find(name).or(() -> find(domains, name)));
    }

    /** A nondeterministic collation calls different strings equal, which a view would not. */
    Type collated(Type type, RelationName collation) {
        return isLoose(collation) ? Type.other(type + " COLLATE " + collation.name()) : type;
    }

    /** A cursor at the attributes of the composite type whose name comes next. */
    Tokens attributesOf(Tokens tokens) {
        Location location = tokens.location();
        RelationName name = tokens.relationName();
        return find(composites, name)
                .orElseThrow(() -> location.error(
                        ErrorCode.SQL_UNKNOWN_NAME, "no CREATE TYPE declares the composite type \"" + name + "\""))
                .copy();
    }

    private boolean isLoose(RelationName collation) {
        return declared(collation).filter(found -> found.collation().isEmpty()).isPresent();
    }

    /** A name without a schema and the same one in {@code public} mean one thing. */
    private static <T> Optional<T> find(Map<RelationName, T> declared, RelationName name) {
        String otherSchema = name.schema() == null ? "public" : name.schema().equals("public") ? null : name.schema();
        return Optional.ofNullable(declared.get(name))
                .or(() -> Optional.ofNullable(declared.get(new RelationName(otherSchema, name.name()))));
    }
}
