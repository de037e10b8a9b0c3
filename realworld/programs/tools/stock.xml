<stock><item kind="nut" count="4"/><item kind="bolt" count="1"/><item kind="nut" count="2"/></stock>
