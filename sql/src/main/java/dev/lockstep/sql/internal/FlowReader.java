package dev.lockstep.sql.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.sql.internal.syntax.Lexer;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.table.TableStatements;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Sorts a flow's statements into tables, views, and those that cannot matter to either. */
final class FlowReader {
    private final String text;
    private final PgDump dump;
    private final TableStatements tables = new TableStatements();
    private final Map<String, ViewStatement> views = new LinkedHashMap<>();

    /** A dump's materialized views and the unique indexes, which count only in a flow that has no view of its own. */
    private final List<Runnable> dumpedViews = new ArrayList<>();

    private SessionSettings settings = SessionSettings.NONE;

    private FlowReader(String text) {
        this.text = text;
        this.dump = new PgDump(text);
    }

    static Flow read(String text, String fileName) {
        FlowReader reader = new FlowReader(text);
        MySqlDump mysql = new MySqlDump(reader.tables);
        Lexer.read(text, fileName, mysql, reader::statement);
        if (reader.views.isEmpty()) {
            reader.dumpedViews.forEach(Runnable::run);
        }
        List<Relation> tables = reader.tables.relations();
        for (Relation table : tables) {
            ViewStatement namesake = reader.views.get(table.name().name());
            String schema = table.name().schema();
            if (namesake != null && (schema == null || schema.equals("public"))) {
                throw nameTaken(namesake, "a table");
            }
        }
        return new Flow(
                tables,
                List.copyOf(reader.views.values()),
                reader.tables.partitioning(),
                reader.tables.dumped(),
                Stream.concat(mysql.caveats().stream(), reader.tables.caveats(reader.acceptsCascades()).stream())
                        .toList(),
                reader.tables.collations());
    }

    private boolean acceptsCascades() {
        return !views.isEmpty() && views.values().stream().allMatch(view -> view.accepts(Caveat.Hazard.CASCADE));
    }

    private void statement(Tokens tokens) {
        requireOneStatement(tokens.copy());
        boolean isDumped = dump.holds(tokens);
        if (tokens.at("create materialized view")) {
            Tokens definition = tokens.without("with no data");
            if (isDumped && definition.remaining().size() < tokens.remaining().size()) {
                dumpedViews.add(() -> view(definition));
            } else {
                view(tokens);
            }
        } else if (tokens.take("create table") || tokens.take("create unlogged table")) {
            tables.create(tokens, isDumped);
        } else if (tokens.take("alter table")) {
            tables.alter(tokens, isDumped);
        } else if (tokens.take("create type")) {
            tables.types().create(tokens);
        } else if (tokens.take("alter type")) {
            tables.types().alter(tokens);
        } else if (tokens.take("create domain")) {
            tables.types().createDomain(tokens);
        } else if (tokens.take("create collation")) {
            settings = settings.with(tables.types().createCollation(tokens));
        } else if (tokens.at("create unique index")) {
            uniqueIndex(tokens);
        } else if (tokens.at("drop")) {
            drop(tokens);
        } else if (!takeSetting(tokens)
                && !IgnoredStatements.include(tokens)
                && !(isDumped && (tokens.at("create view") || tokens.at("create or replace view")))) {
            throw tokens.location()
                    .error(
                            ErrorCode.SQL_UNSUPPORTED,
                            "a flow holds CREATE MATERIALIZED VIEW and CREATE TABLE statements, and this is neither");
        }
    }

    private boolean takeSetting(Tokens tokens) {
        Optional<SessionSettings> changed = settings.after(tokens);
        settings = changed.orElse(settings);
        return changed.isPresent();
    }

    private void view(Tokens tokens) {
        ViewStatement view = ViewStatement.read(tokens, text, settings.forStatement(tokens.remaining()));
        if (views.putIfAbsent(view.name(), view) != null) {
            throw nameTaken(view, "another view");
        }
    }

    private void uniqueIndex(Tokens tokens) {
        String sql = tokens.textIn(text);
        DeclaredKey.read(tokens).ifPresent(key -> {
            tables.noteUnique(key.relation(), key.index(), key.columns());
            declare(key, sql);
            dumpedViews.add(() -> declare(key, sql));
        });
    }

    private void declare(DeclaredKey key, String sql) {
        String schema = key.relation().schema();
        if (schema == null || schema.equals("public")) {
            views.computeIfPresent(key.relation().name(), (name, view) -> view.withKey(key, sql));
        }
    }

    /** Without this, a forgotten semicolon after an ignored statement would hide the next one. */
    private static void requireOneStatement(Tokens tokens) {
        for (tokens.next(); !tokens.atEnd(); tokens.next()) {
            if (tokens.at("create table") || tokens.at("create materialized view") || tokens.at("alter table")) {
                throw tokens.location().error(ErrorCode.SQL_SYNTAX, "a semicolon is missing before this statement");
            }
        }
    }

    /** Scripts often clear the ground first, which is harmless until they drop something of their own. */
    private void drop(Tokens tokens) {

        boolean dropsRelations = tokens.take("drop table") || tokens.take("drop materialized view");
        while (dropsRelations && !tokens.atEnd()) {
            Token token = tokens.next();
            if (token.isName() && (views.containsKey(token.value()) || tables.hasNamesake(token.value()))) {
                throw token.location().unsupported("dropping what the flow has declared");
            }
        }
    }

    private static LockstepException nameTaken(ViewStatement view, String holder) {
        return view.location()
                .error(ErrorCode.SQL_AMBIGUOUS_NAME, "the flow also has " + holder + " named \"" + view.name() + "\"")
                .with(Fact.VIEW, view.name());
    }
}
