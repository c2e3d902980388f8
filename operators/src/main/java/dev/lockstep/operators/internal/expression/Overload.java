package dev.lockstep.operators.internal.expression;

import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Layout;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.block.Batch;
import dev.lockstep.operators.internal.block.Block;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One entry in the table of functions: its signature and result, what a planner may assume of it, and its loop. */
public final class Overload {
    private final Signature signature;
    private final TypePattern result;
    private final boolean givesNull;
    private final boolean strict;
    private final Predicate<List<Expression>> canFail;
    private final List<Check> checks;
    private final Function<List<Type>, Loop> loop;

    /** Fails for arguments at these indexes that are wrong whatever the others are. It reads no others. */
    private record Check(List<Integer> indexes, Function<Arguments, ?> test) {
        boolean readsConstants(List<Expression> operands) {
            return indexes.stream().map(operands::get).allMatch(Overload::isConstant);
        }

        Optional<LockstepException> fault(List<Expression> operands) {
            Block[] blocks = new Block[operands.size()];
            for (int index : indexes) {
                blocks[index] = new Evaluator(Batch.singleRow(0)).evaluate(operands.get(index));
                if (blocks[index].isNull(0)) {
                    return Optional.ofNullable(blocks[index].error(0));
                }
            }
            try {
                Object unused = test.apply(new Arguments(typesOf(operands), blocks));
                return Optional.empty();
            } catch (LockstepException fault) {
                return Optional.of(fault);
            }
        }
    }

    Overload(Signature signature, TypePattern result, boolean givesNull, Function<List<Type>, Loop> loop) {
        this(signature, result, givesNull, true, operands -> true, List.of(), loop);
    }

    private Overload(
            Signature signature,
            TypePattern result,
            boolean givesNull,
            boolean strict,
            Predicate<List<Expression>> canFail,
            List<Check> checks,
            Function<List<Type>, Loop> loop) {
        this.signature = signature;
        this.result = result;
        this.givesNull = givesNull;
        this.strict = strict;
        this.canFail = canFail;
        this.checks = checks;
        this.loop = loop;
    }

    /** A function that has a result for all arguments. */
    static Overload total(String name, List<Kind> parameters, Kind result, Loop loop) {
        return partial(name, parameters, result, loop).total();
    }

    /** A function that raises an error for some arguments. */
    static Overload partial(String name, List<Kind> parameters, Kind result, Loop loop) {
        return Signature.define(name, parameters).loops(TypePattern.of(result), loop);
    }

    /** The same function, which never fails once its {@linkplain #checking check} has passed. */
    Overload total() {
        return totalIf(operands -> true);
    }

    Overload totalIf(Predicate<List<Expression>> safe) {
        return new Overload(signature, result, givesNull, strict, safe.negate(), checks, loop);
    }

    /** The same function, called for null arguments too. */
    Overload seeingNulls() {
        return new Overload(signature, result, givesNull, false, canFail, checks, loop);
    }

    /** The same function, with a test of its pattern, unit or the like that can run before there is any row. */
    Overload checking(Function<Arguments, ?> test, Integer... indexes) {
        List<Check> more = Stream.concat(checks.stream(), Stream.of(new Check(List.of(indexes), test)))
                .toList();
        return new Overload(signature, result, givesNull, strict, canFail, more, loop);
    }

    /** The same function under another name. */
    Overload named(String name) {
        Signature alias = new Signature(name, signature.parameters(), signature.isVariadic(), signature.defaults());
        return new Overload(alias, result, givesNull, strict, canFail, checks, loop);
    }

    public String name() {
        return signature.name();
    }

    public Signature signature() {
        return signature;
    }

    public TypePattern result() {
        return result;
    }

    /** Whether any null argument makes the result null. */
    public boolean isStrict() {
        return strict;
    }

    /** Whether the result can be null though no argument is. */
    public boolean canGiveNull() {
        return givesNull;
    }

    Type resultType(List<Expression> operands) {
        if (!(result instanceof TypePattern.Open open)) {
            return ((TypePattern.Exact) result).type();
        }
        Type element = signature.elementType(operands);
        return open.isArray() ? Type.arrayOf(element) : element;
    }

    boolean canFailOn(List<Expression> operands) {
        return canFail.test(operands)
                || checks.stream()
                        .anyMatch(check -> !check.readsConstants(operands)
                                || check.fault(operands).isPresent());
    }

    /** The error that constant arguments would raise in every row. */
    public Optional<LockstepException> faultOfConstants(List<Expression> operands) {
        return checks.stream()
                .filter(check -> check.readsConstants(operands))
                .flatMap(check -> check.fault(operands).stream())
                .findFirst();
    }

    private static boolean isConstant(Expression operand) {
        return operand.operands().isEmpty()
                ? operand instanceof Expression.Literal
                : operand.operands().stream().allMatch(Overload::isConstant);
    }

    Block apply(List<Expression> operands, Block[] arguments, int size) {
        Layout layout = resultType(operands).layout();
        Loop typed = loop.apply(typesOf(operands));
        return strict ? typed.apply(arguments, layout, size) : typed.applyToNulls(arguments, layout, size);
    }

    private static List<Type> typesOf(List<Expression> operands) {
        List<Type> types = new ArrayList<>(operands.size());
        operands.forEach(operand -> types.add(operand.type()));
        return types;
    }

    @Override
    public String toString() {
        return signature.toString();
    }
}
