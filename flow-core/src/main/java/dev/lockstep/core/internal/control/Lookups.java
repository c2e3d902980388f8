package dev.lockstep.core.internal.control;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.Lifecycle;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.format.internal.type.Catalog;
import dev.lockstep.format.internal.type.Caveat;
import dev.lockstep.format.internal.type.Finding;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.TableUse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * A source's catalog that never waits on the network while the engine is held. A question that it has not seen unwinds the
 * command, is asked outside the engine's turn, and the command is tried again. An activation changes nothing until its last
 * answer, so that is safe.
 */
public final class Lookups implements Catalog {
    private static final class Unanswered extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient Runnable ask;

        Unanswered(Runnable ask) {
            super(null, null, false, false);
            this.ask = ask;
        }
    }

    private final Catalog source;
    private final Map<RelationName, Optional<Relation>> found = new HashMap<>();
    private final Map<List<TableUse>, List<Finding>> examined = new HashMap<>();

    private final Map<RelationName, List<Caveat>> caveats = new HashMap<>();

    private Lookups(Catalog source) {
        this.source = source;
    }

    /** Runs an activation on an engine, and gives the views that it concerns. */
    public static Set<String> activate(
            LiveEngine engine, SourceAccess sources, BiFunction<Lifecycle, SourceAccess, Set<String>> activation) {
        SourceAccess remembering = sources.through(Lookups::new);
        while (true) {
            try {
                return engine.call(core -> activation.apply(core.lifecycle(), remembering));
            } catch (Unanswered question) {
                question.ask.run();
            }
        }
    }

    @Override
    public List<Caveat> caveats(RelationName table) {
        if (!caveats.containsKey(table)) {
            throw new Unanswered(() -> caveats.put(table, source.caveats(table)));
        }
        return requireNonNull(caveats.get(table));
    }

    @Override
    public Optional<Relation> find(RelationName name) {
        if (!found.containsKey(name)) {
            throw new Unanswered(() -> found.put(name, source.find(name)));
        }
        return requireNonNull(found.get(name));
    }

    @Override
    public boolean isFallback() {
        return source.isFallback();
    }

    @Override
    public List<Finding> examine(List<TableUse> uses) {
        if (!examined.containsKey(uses)) {
            throw new Unanswered(() -> examined.put(uses, source.examine(uses)));
        }
        return requireNonNull(examined.get(uses));
    }
}
