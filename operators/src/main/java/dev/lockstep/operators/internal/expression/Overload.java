package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.operators.internal.block.Block;
import java.util.List;
import java.util.function.Predicate;

/** One entry in the table of functions: a name, the kinds that it takes and gives, and its loop. */
public final class Overload {
    private final String name;
    private final List<Kind> parameters;
    private final Kind result;
    private final Predicate<List<Expression>> canFail;
    private final Loop loop;

    Overload(String name, List<Kind> parameters, Kind result, Predicate<List<Expression>> canFail, Loop loop) {
        this.name = name;
        this.parameters = parameters;
        this.result = result;
        this.canFail = canFail;
        this.loop = loop;
    }

    /** A function that has a result for all arguments. */
    static Overload total(String name, List<Kind> parameters, Kind result, Loop loop) {
        return new Overload(name, parameters, result, operands -> false, loop);
    }

    /** A function that raises an error for some arguments. */
    static Overload partial(String name, List<Kind> parameters, Kind result, Loop loop) {
        return new Overload(name, parameters, result, operands -> true, loop);
    }

    public String name() {
        return name;
    }

    public List<Kind> parameters() {
        return parameters;
    }

    public Kind result() {
        return result;
    }

    boolean canFailOn(List<Expression> operands) {
        return canFail.test(operands);
    }

    Block apply(Block[] arguments, int size) {
        return loop.apply(arguments, result.layout(), size);
    }

    @Override
    public String toString() {
        return name + parameters;
    }
}
