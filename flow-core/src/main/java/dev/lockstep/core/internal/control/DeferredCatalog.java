package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.lifecycle.Lifecycle;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.internal.catalog.Catalog;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.catalog.TableUse;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.FormatSymbols;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/**
 * Wraps a source's catalog so that no database is queried under the engine's lock. A question that has no cached answer throws,
 * which abandons the activation and releases the lock. The question is then put to the database, and the activation is tried
 * again. That is safe because an activation changes nothing until it has all its answers.
 */
public final class DeferredCatalog implements Catalog {
    private static final class Unanswered extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Runnable ask;

        Unanswered(Runnable ask) {
            super(null, null, false, false);
            this.ask = ask;
        }
    }

    private final Catalog source;
    private final Map<List<Object>, Object> answers = new HashMap<>();

    private DeferredCatalog(Catalog source) {
        this.source = source;
    }

    /** Runs an activation on an engine, and gives the views that it concerns. */
    public static Set<String> activate(
            LiveEngine engine, SourceAccess sources, BiFunction<Lifecycle, SourceAccess, Set<String>> activation) {
        SourceAccess remembering = sources.through(DeferredCatalog::new);
        while (true) {
            try {
                return engine.call(core -> activation.apply(core.lifecycle(), remembering));
            } catch (Unanswered question) {
                question.ask.run();
            }
        }
    }

    /** @param question tells this question from all others, and so fixes the type of its answer */
    @SuppressWarnings("unchecked")
    private <T> T answer(Supplier<T> ask, List<Object> question) {
        Object answer = answers.get(question);
        if (answer == null) {
            throw new Unanswered(() -> answers.put(question, ask.get()));
        }
        return (T) answer;
    }

    @Override
    public List<Caveat> caveats(RelationName table) {
        return answer(() -> source.caveats(table), List.of("caveats", table));
    }

    @Override
    public Optional<Relation> find(RelationName name) {
        return answer(() -> source.find(name), List.of("find", name));
    }

    @Override
    public boolean isFallback() {
        return source.isFallback();
    }

    @Override
    public List<Finding> examine(List<TableUse> uses) {
        return answer(() -> source.examine(uses), List.of("examine", uses));
    }

    @Override
    public SourceLocale locale() {
        SourceLocale locale = answer(source::locale, List.of("locale"));
        return new SourceLocale() {
            @Override
            public String timeZone() {
                return answer(locale::timeZone, List.of("timeZone"));
            }

            @Override
            public FormatSymbols formatSymbols() {
                return answer(locale::formatSymbols, List.of("formatSymbols"));
            }

            @Override
            public Collation defaultCollation() {
                return answer(locale::defaultCollation, List.of("defaultCollation"));
            }

            @Override
            public Map<String, Collation> collations(RelationName table) {
                return answer(() -> locale.collations(table), List.of("collations", table));
            }

            @Override
            public Optional<Collation> findCollation(RelationName name) {
                return answer(() -> locale.findCollation(name), List.of("findCollation", name));
            }
        };
    }
}
