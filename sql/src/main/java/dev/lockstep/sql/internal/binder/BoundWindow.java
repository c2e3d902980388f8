package dev.lockstep.sql.internal.binder;

import dev.lockstep.expressions.internal.Expression;
import dev.lockstep.plan.internal.Frame;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.SortKey;
import dev.lockstep.sql.internal.binder.value.SortTerm;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.WindowSyntax;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A window whose columns are the indexes of its inputs.
 *
 * @param frame is absent for the whole partition
 */
record BoundWindow(List<Expression> inputs, List<Integer> partition, List<SortKey> order, Optional<Frame> frame) {
    static final Frame THROUGH_PEERS = new Frame(true, Optional.empty(), new Frame.Steps(0), false);

    static BoundWindow of(WindowSyntax written, Map<String, WindowSyntax> named, TermBinder terms) {
        WindowSyntax syntax = spelledOut(written, named);
        List<Expression> keys =
                Lists.map(syntax.partitionBy(), term -> SortTerm.partitionKey(terms.bind(term), "partition"));
        List<SortTerm> sorts =
                Lists.map(syntax.orderBy(), ordering -> SortTerm.of(ordering, terms.bind(ordering.term())));
        BoundWindow window = new BoundWindow(
                Lists.concat(keys, SortTerm.values(sorts)),
                Lists.range(0, keys.size()),
                Lists.map(Lists.range(0, sorts.size()), i -> sorts.get(i).on(keys.size() + i)),
                Optional.empty());
        return syntax.frame()
                .map(frame -> FrameBinder.bind(frame, window, terms, syntax.location()))
                .orElseGet(window::throughPeers);
    }

    private static WindowSyntax spelledOut(WindowSyntax window, Map<String, WindowSyntax> named) {
        if (window.base().isEmpty()) {
            return window;
        }
        Name name = window.base().get();
        Map<String, WindowSyntax> others = new LinkedHashMap<>(named);
        WindowSyntax definition = others.remove(name.text());
        if (definition == null) {
            throw name.location().unknown("no window is named " + name, name.text(), named.keySet());
        }
        WindowSyntax base = spelledOut(definition, others);
        if (window.isBare()) {
            return base;
        } else if (!window.partitionBy().isEmpty()
                || base.frame().isPresent()
                || !(window.orderBy().isEmpty() || base.orderBy().isEmpty())) {
            throw window.location().invalid("a window can only add an ORDER BY or a frame to one that has none");
        }
        return new WindowSyntax(
                Optional.empty(),
                false,
                base.partitionBy(),
                Lists.concat(base.orderBy(), window.orderBy()),
                window.frame(),
                window.location());
    }

    BoundWindow with(Frame newFrame) {
        return new BoundWindow(inputs, partition, order, Optional.of(newFrame));
    }

    /** The same partition in the query's own order, without a frame. */
    BoundWindow whole() {
        return frame.filter(Frame::reversed).isPresent()
                ? reversed()
                : new BoundWindow(inputs, partition, order, Optional.empty());
    }

    BoundWindow reversed() {
        return new BoundWindow(inputs, partition, Lists.map(order, SortKey::reversed), Optional.empty());
    }

    /** SQL's default frame. */
    BoundWindow throughPeers() {
        return order.isEmpty() ? whole() : whole().with(THROUGH_PEERS);
    }

    BoundWindow throughRow(long ahead) {
        return whole().throughRow(ahead, false);
    }

    BoundWindow throughRow(long ahead, boolean isReversed) {
        return with(new Frame(false, Optional.empty(), new Frame.Steps(ahead), isReversed));
    }

    BoundWindow rowAt(long distance) {
        return whole().with(new Frame(false, Optional.of(new Frame.Steps(distance)), new Frame.Steps(distance), false));
    }
}
