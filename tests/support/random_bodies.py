"""Random methods for a family of `random_objects`: allocations, type tests, calls, handlers and locks."""

from functools import partial

from support.class_writer import OBJECT, CodeWriter

DRIVER = "CallFamilies"
_THROWABLE = "java/lang/Throwable"
_CAUGHT = (None, None, "java/lang/RuntimeException", "java/lang/ClassCastException", "java/lang/NullPointerException")
_RELATIONS = ("eq", "ne", "lt", "ge", "gt", "le")


def descriptor_of(java_type):
    return java_type if java_type in ("I", "V") else f"L{java_type};"


def _letter(java_type):
    return {"I": "i", "V": ""}.get(java_type, "a")


class Body(CodeWriter):
    def __init__(self, family, owner, signature, callees):
        receiver = () if signature.how == "static" else (owner,)
        self.variables = list(enumerate((*receiver, *signature.parameters)))  # those in scope: a slot and a type
        super().__init__(family.files[owner], len(self.variables))
        self.family, self.result, self.callees = family, signature.result, callees
        self.chance, self.choose = family.chance, family.chance.choice
        self.first_assignable = len(receiver)
        self.may_branch = owner not in family.interfaces
        self.may_return = True

    def method(self, size):
        """Most of those of size 0 and 1 are small enough to be inlined."""
        if size == 3:
            self.declaration(1)
            self.loop(2, partial(self.surviving, self.block, self.procedure, self.procedure, self.observation))
            self.surviving(self.block, self.procedure, self.procedure)
        elif size and self.chance.random() < 0.05:
            self.throw()
            return self
        elif size:
            self.statement(size)
            self.statement(size - 1)
        self.leave(1 + (size == 0))
        return self

    # Expressions

    def value(self, java_type, depth):
        """An interface's name stands for any object, as it does for the verifier."""
        family = self.family
        fitting = [slot for slot, each in self.variables if java_type in family.supertypes.get(each, ("I",))]
        forms = [lambda *_: self.emit(f"{_letter(java_type)}load", self.choose(fitting))] * 6 * bool(fitting)
        if java_type == "I":
            forms += [self.number, self.round]
            forms += [self.arithmetic, self.type_test, self.type_test, self.holds_lock] * (depth > 0)
        else:
            forms += [self.fresh] * 3 + [self.unusual] + [self.cast] * (depth > 0)
        if depth > 0:
            forms += [self.read, self.invoked, self.invoked, self.invoked] + [self.chosen] * self.may_branch
        self.choose(forms)(java_type, depth - 1)

    def number(self, java_type, depth):
        self.emit("bipush", self.choose((0, 1, 2, 3, -1, 100)))

    def round(self, java_type, depth):
        self.access("getstatic", DRIVER, "round", "I")

    def arithmetic(self, java_type, depth):
        self.value("I", depth)
        self.value("I", depth)
        self.emit(self.choose(("iadd", "ixor", "imul", "iand", "irem")))

    def type_test(self, java_type, depth):
        self.value(OBJECT, depth)
        family = self.family
        self.emit(
            "instanceof", self.file.klass(self.choose((*family.classes, *family.interfaces, family.late_classes[0])))
        )

    def holds_lock(self, java_type, depth):
        self.value(OBJECT, 0)
        self.call("static", "java/lang/Thread", "holdsLock", f"(L{OBJECT};)Z")

    def fresh(self, java_type, depth):
        family = self.family
        self.construct(
            self.choose([each for each in family.classes if java_type in family.supertypes[each]] or [OBJECT])
        )

    def unusual(self, java_type, depth):
        family, root = self.family, descriptor_of(self.family.root)
        forms = ["null"] + ["shared", "constant", "constant", "element"] * (java_type in family.supertypes[family.root])
        form = self.choose(forms + ["made", "made", "string", "numbers", "plain"] * (java_type == OBJECT))
        if form == "null":
            self.emit("aconst_null")
        elif form == "element":
            self.element(depth)
            self.emit("aaload")
        elif form == "made":
            self.access("getstatic", DRIVER, "choice", "I")
            self.call("static", family.name, "make", f"(I)L{OBJECT};")
        elif form == "string":
            self.emit("ldc_w", self.file.entry(b"\x08" + self.file.text("text").to_bytes(2)))
        elif form == "numbers":
            self.emit("iconst_1")
            self.emit("newarray", 10)
        elif form == "plain":
            self.construct(OBJECT)
        else:
            self.access("getstatic", family.holder, form, root)

    def element(self, depth):
        self.access("getstatic", self.family.holder, "array", f"[{descriptor_of(self.family.root)}")
        self.value("I", depth)
        self.emit("iconst_3")
        self.emit("iand")

    def cast(self, java_type, depth):
        self.value(OBJECT, depth)
        self.emit("checkcast", self.file.klass(self.family.root if java_type == OBJECT else java_type))

    def field(self, java_type, depth):
        """Load an object that has a field which fits that type, if a class has one, and give the field."""
        family = self.family
        owners = [family.root, *family.classes, *(each for _, each in self.variables if each in family.classes)]
        fields = [(owner, *field) for owner in owners for field in family.fields[owner]]
        if fitting := [each for each in fields if java_type in family.supertypes.get(each[2], ("I",))]:
            field = self.choose(fitting)
            self.value(field[0], depth)
            return field
        return None

    def read(self, java_type, depth):
        if field := self.field(java_type, depth):
            self.access("getfield", *field[:2], descriptor_of(field[2]))
        else:
            self.value(java_type, 0)

    def invoked(self, java_type, depth):
        supertypes = {"I": ("I",), "V": ()} | self.family.supertypes
        if fitting := [each for each in self.callees if java_type in supertypes[each.result]]:
            self.invoke(self.choose(fitting), depth)
        else:
            self.value(java_type, 0)

    def invoke(self, callee, depth):
        if callee.how != "static":
            self.value(callee.owner if self.chance.random() < 0.9 else self.family.root, depth)
        for each in callee.parameters:
            self.value(each, depth)
        if callee.how == "interface":
            index = self.file.member(11, callee.owner, callee.name, callee.descriptor)
            self.emit("invokeinterface", index, 1 + len(callee.parameters), 0)
        else:
            self.call(callee.how, callee.owner, callee.name, callee.descriptor)

    def chosen(self, java_type, depth):
        self.either(partial(self.value, java_type, depth), depth)

    def test(self, depth):
        """Gives the jump that is taken if the test fails."""
        form = self.choose(("ifnull", "ifnonnull", "if_acmpeq", "if_acmpne", "late", "type", "type", "order", "order"))
        if form == "late":
            self.round("I", 0)
            self.emit("bipush", self.chance.randrange(5, 40))
            return self.jump("if_icmplt")
        if form == "type":
            self.type_test("I", depth)
            return self.jump(self.choose(("ifeq", "ifne")))
        for _ in range(1 if "null" in form else 2):
            self.value("I" if form == "order" else OBJECT, depth)
        return self.jump(f"if_icmp{self.choose(_RELATIONS)}" if form == "order" else form)

    def either(self, write_arm, depth):
        otherwise = self.test(depth)
        write_arm()
        end = self.jump("goto")
        self.land(otherwise)
        write_arm()
        self.land(end)

    # Statements

    def block(self, depth):
        outer = list(self.variables)
        for _ in range(self.chance.randint(1, 1 + depth)):
            self.statement(depth)
        self.variables = outer

    def statement(self, depth):
        forms = [self.declaration, self.assignment, self.field_store, self.observation, self.procedure] * 2
        forms += [self.publication, self.escape, self.sometimes]
        nesting = [self.branch, self.pattern, self.loop, self.guarded, self.cleaned, self.locked]
        forms += nesting * 2 * depth
        self.choose(forms)(depth - 1)

    def declare(self, java_type):
        self.variables.append((self.temporary(), java_type))
        self.emit(f"{_letter(java_type)}store", self.variables[-1][0])

    def declaration(self, depth):
        java_type = self.choose(("I", OBJECT, OBJECT, self.family.root, self.choose(self.family.classes)))
        self.value(java_type, 1)
        self.declare(java_type)

    def assignment(self, depth):
        if assignable := self.variables[self.first_assignable :]:
            slot, java_type = self.choose(assignable)
            self.value(java_type, 2)
            self.emit(f"{_letter(java_type)}store", slot)
        else:
            self.declaration(depth)

    def field_store(self, depth):
        owner, name, java_type = self.field(self.choose(("I", OBJECT)), 1)
        self.value(java_type, 1)
        self.access("putfield", owner, name, descriptor_of(java_type))

    def observation(self, depth):
        """Without a call, so that a method or a loop may have none."""
        self.value("I", 2)
        self.trace()

    def trace(self):
        self.access("getstatic", DRIVER, "trace", "I")
        self.emit("bipush", 31)
        self.emit("imul")
        self.emit("iadd")
        self.access("putstatic", DRIVER, "trace", "I")

    def procedure(self, depth):
        if not self.callees:
            self.observation(depth)
            return
        self.invoke(callee := self.choose(self.callees), 1)
        if callee.result == "I":
            self.trace()
        elif callee.result != "V":
            self.declare(callee.result)

    def publication(self, depth):
        if self.choose((True, False)):
            self.element(0)
            self.value(self.family.root, 1)
            self.emit("aastore")
        else:
            self.value(self.family.root, 1)
            self.access("putstatic", self.family.holder, "shared", descriptor_of(self.family.root))

    def escape(self, depth):
        self.value(OBJECT, 1)
        self.call("static", DRIVER, "see", f"(L{OBJECT};)V")

    def sometimes(self, depth):
        over = self.test(1)
        if self.may_return and self.choose((True, False)):
            self.leave(1)
        else:
            self.throw()
        self.land(over)

    def throw(self):
        self.construct(self.choose(self.family.exceptions))
        self.emit("athrow")

    def leave(self, depth):
        if self.result != "V":
            self.value(self.result, depth)
        self.emit(f"{_letter(self.result)}return")

    def branch(self, depth):
        self.either(partial(self.block, depth), 1)

    def pattern(self, depth):
        """`if (x instanceof Kind kind)`"""
        outer, tested = list(self.variables), self.choose(self.family.classes)
        self.value(OBJECT, 1)
        self.emit("astore", slot := self.temporary())
        self.emit("aload", slot)
        self.emit("instanceof", self.file.klass(tested))
        over = self.jump("ifeq")
        self.emit("aload", slot)
        self.emit("checkcast", self.file.klass(tested))
        self.declare(tested)
        self.block(depth)
        self.land(over)
        self.variables = outer

    def loop(self, depth, write_body=None):
        self.emit("iconst_0")
        self.emit("istore", counter := self.temporary())
        top = len(self.code)
        self.emit("iload", counter)
        self.emit("bipush", self.choose((2, 3, 5)))
        done = self.jump(self.choose(("if_icmpge", "if_icmpge", "if_icmpeq")))
        (write_body or partial(self.block, depth))()
        self.emit("iinc", counter, 1)
        self.emit("goto", top - len(self.code))
        self.land(done)

    def report(self):
        self.call("static", DRIVER, "caught", f"(L{_THROWABLE};)V")

    def surviving(self, *forms):
        """Each runs, whatever the others throw."""
        for form in forms:
            outer = list(self.variables)
            self.protected(partial(form, 2), _THROWABLE, lambda: None, self.report)
            self.variables = outer

    def guarded(self, depth):
        def handle():
            if self.choose((True, False)):
                self.report()
            else:
                self.emit("astore", slot := self.temporary())
                self.block(0)
                if self.chance.random() < 0.3:
                    self.emit("aload", slot)
                    self.report()

        caught = self.choose((*_CAUGHT, *self.family.exceptions))
        self.protected(partial(self.block, depth), caught, lambda: None, handle)

    def staying(self, depth):
        """A block that only its end or an exception leaves."""
        outer, self.may_return = self.may_return, False
        self.block(depth)
        self.may_return = outer

    def cleaned(self, depth):
        """`unfinished++; try { ... } finally { unfinished--; }`"""

        def count(operation):
            self.access("getstatic", DRIVER, "unfinished", "I")
            self.emit("iconst_1")
            self.emit(operation)
            self.access("putstatic", DRIVER, "unfinished", "I")

        count("iadd")
        finish = partial(count, "isub")
        self.protected(partial(self.staying, depth), None, finish, lambda: (finish(), self.emit("athrow")))

    def locked(self, depth):
        self.value(OBJECT, 1)
        self.synchronized(partial(self.staying, depth))
