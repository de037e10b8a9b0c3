"""The requests that IDEs make, through the JDK's JDI, get the same answers from pyjava as from HotSpot."""

import pytest

pytestmark = pytest.mark.slow

# The methods of programs/Ide.java, and some of what each must print.
SCENARIOS = {
    "classEvents": ["Shop$Shelf 2 events main initialised false", "(loaded by instance of Shop$Loader"],
    "unloading": ["unloaded Shop$Guest\nVMDeathEvent"],
    "types": ["<T::Ljava/lang/Comparable<TT;>;>", "index Ljava/util/Map; Ljava/util/Map<", "main system"],
    "values": ['Shop$Item.name="tea"', "collected true false false\nObjectCollectedException"],
    "calls": ['"priced" 1', "Item[name=jam, price=3]", "during a call: Breakpoint", "IncompatibleThreadState"],
    "filters": ['second of one instance "B"', "true 1 2 Shop$Shelf", "wide returns -1099511627776", "302 [[299], "],
    "threads": ["Ann=012345678910111213141516171819, Bob=0123", "ThreadDeathEvent in thread Bob", "0 false 41"],
    "stepFilters": ["taxed ", "add ", "truth "],
}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_scenario(both_vms, scenario):
    for vm in both_vms:
        report = vm.drive("Shop", scenario)
        assert [text for text in SCENARIOS[scenario] if text not in report] == [], report
        vm.finish(f"sold 41 {'[1, 2, 30, 40]' if scenario == 'values' else '[1, 2, 3, 4]'} [a, b, c]")
