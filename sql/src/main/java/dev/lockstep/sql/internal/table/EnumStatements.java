package dev.lockstep.sql.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Enums;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Applies a flow's CREATE TYPE and ALTER TYPE statements to its enums. Each cursor stands after those two words. */
final class EnumStatements {
    private final List<Type> enums = new ArrayList<>();
    private final BiConsumer<Type, Type> changes;

    /** @param changes takes each altered enum as it was and as it is */
    EnumStatements(BiConsumer<Type, Type> changes) {
        this.changes = changes;
    }

    Optional<Type> find(RelationName name) {
        return Enums.find(enums, name);
    }

    /** A type, with an altered enum in place of the old one. */
    static Type replaced(Type type, Type old, Type altered) {
        return type.equals(old) ? altered : type.scalar().equals(old) ? Type.arrayOf(altered) : type;
    }

    void create(Tokens tokens) {
        Location location = tokens.location();
        RelationName name = tokens.relationName();
        if (!tokens.take("as enum")) {
            return;
        }
        List<String> labels = new ArrayList<>();
        tokens.expect("(");
        if (!tokens.at(")")) {
            do {
                labels.add(newLabel(tokens, labels));
            } while (tokens.take(","));
        }
        tokens.expect(")");
        tokens.expectEnd();
        Type type = Enums.type(name, labels);
        if (enums.stream().anyMatch(other -> other.name().equals(type.name()))) {
            throw location.error(ErrorCode.SQL_AMBIGUOUS_NAME, "type \"" + name + "\" is declared twice");
        }
        enums.add(type);
    }

    void alter(Tokens tokens) {
        RelationName name = tokens.relationName();
        find(name).ifPresent(old -> {
            Type altered = altered(name, old, tokens);
            enums.set(enums.indexOf(old), altered);
            changes.accept(old, altered);
        });
    }

    private static Type altered(RelationName name, Type old, Tokens tokens) {
        List<String> labels = new ArrayList<>(old.labels());
        if (tokens.take("add value")) {
            if (tokens.take("if not exists") && labels.contains(label(tokens.copy()))) {
                return old;
            }
            String label = newLabel(tokens, labels);
            int place = tokens.take("before")
                    ? placeOfLabel(tokens, labels)
                    : tokens.take("after") ? placeOfLabel(tokens, labels) + 1 : labels.size();
            labels.add(place, label);
        } else if (tokens.take("rename value")) {
            int place = placeOfLabel(tokens, labels);
            tokens.expect("to");
            labels.set(place, newLabel(tokens, labels));
        } else if (tokens.take("rename to")) {
            return Enums.type(new RelationName(name.schema(), tokens.name().text()), labels);
        } else if (tokens.take("set schema")) {
            return Enums.type(new RelationName(tokens.name().text(), name.name()), labels);
        } else {
            return old;
        }
        tokens.expectEnd();
        return Type.enumOf(old.name(), labels);
    }

    private static String newLabel(Tokens tokens, List<String> labels) {
        Location location = tokens.location();
        String label = label(tokens);
        if (labels.contains(label)) {
            throw location.invalid("the enum already has the label \"" + label + "\"");
        }
        return label;
    }

    private static int placeOfLabel(Tokens tokens, List<String> labels) {
        Location location = tokens.location();
        String label = label(tokens);
        if (!labels.contains(label)) {
            throw location.invalid("the enum has no label \"" + label + "\"");
        }
        return labels.indexOf(label);
    }

    private static String label(Tokens tokens) {
        if (tokens.peek().form() != Token.Form.STRING) {
            throw tokens.peek().unexpected();
        }
        return tokens.next().value();
    }
}
