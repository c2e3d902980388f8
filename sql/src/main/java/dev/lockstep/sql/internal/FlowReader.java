package dev.lockstep.sql.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.sql.internal.syntax.Lexer;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.table.TableStatements;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Sorts a flow's statements into tables, views, and those that cannot matter to either. */
final class FlowReader {
    private static final List<String> IGNORED = List.of(
            "set",
            "reset",
            "comment",
            "grant",
            "revoke",
            "begin",
            "start transaction",
            "commit",
            "end",
            "analyze",
            "vacuum",
            "create index",
            "create schema",
            "create sequence",
            "create extension",
            "create domain",
            "create collation",
            "create function",
            "create procedure",
            "create trigger",
            "create constraint trigger",
            "create or replace function",
            "create or replace procedure",
            "create or replace trigger",
            "create policy",
            "create publication",
            "create statistics",
            "create role",
            "create user",
            "alter sequence",
            "alter index",
            "alter schema",
            "alter domain",
            "alter function",
            "alter procedure",
            "alter publication",
            "alter role",
            "alter default privileges",
            "select pg_catalog . set_config",
            "select pg_catalog . setval");

    private final String text;
    private final TableStatements tables = new TableStatements();
    private final Map<String, ViewStatement> views = new LinkedHashMap<>();

    private FlowReader(String text) {
        this.text = text;
    }

    static Flow read(String text, String fileName) {
        FlowReader reader = new FlowReader(text);
        Lexer.statements(text, fileName).forEach(reader::statement);
        List<Relation> tables = reader.tables.relations();
        for (Relation table : tables) {
            ViewStatement namesake = reader.views.get(table.name().name());
            String schema = table.name().schema();
            if (namesake != null && (schema == null || schema.equals("public"))) {
                throw nameTaken(namesake, "a table");
            }
        }
        return new Flow(tables, List.copyOf(reader.views.values()), reader.tables.partitioning());
    }

    private void statement(Tokens tokens) {
        requireOneStatement(tokens.copy());
        if (tokens.at("create materialized view")) {
            ViewStatement view = ViewStatement.read(tokens, text);
            if (views.putIfAbsent(view.name(), view) != null) {
                throw nameTaken(view, "another view");
            }
        } else if (tokens.take("create table") || tokens.take("create unlogged table")) {
            tables.create(tokens);
        } else if (tokens.take("alter table")) {
            tables.alter(tokens);
        } else if (tokens.take("create type")) {
            tables.enums().create(tokens);
        } else if (tokens.take("alter type")) {
            tables.enums().alter(tokens);
        } else if (tokens.at("create unique index")) {
            DeclaredKey.read(tokens).ifPresent(key -> declare(key, tokens.textIn(text)));
        } else if (tokens.at("drop")) {
            drop(tokens);
        } else if (IGNORED.stream().noneMatch(tokens::at)) {
            throw tokens.location()
                    .error(
                            ErrorCode.SQL_UNSUPPORTED,
                            "a flow holds CREATE MATERIALIZED VIEW and CREATE TABLE statements, and this is neither");
        }
    }

    /** An index on a table is passed over. */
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
        Set<String> declared = new HashSet<>(views.keySet());
        tables.relations().forEach(table -> declared.add(table.name().name()));
        boolean dropsRelations = tokens.take("drop table") || tokens.take("drop materialized view");
        while (dropsRelations && !tokens.atEnd()) {
            Token token = tokens.next();
            if (token.isName() && declared.contains(token.value())) {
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
