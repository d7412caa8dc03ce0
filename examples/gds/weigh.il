; The first four work-items put the weights in GDS, and then each multiplies its element by one of them.
il_cs_2_0
dcl_cb cb1[2] ; the weights and the elements
dcl_gds_id(1) 256
dcl_raw_uav_id(11)
dcl_literal l0, 2, 3, 4, 64
ishl r0.x, vAbsTid.x, l0.x
ult r1.x, vAbsTid.x, l0.z
if_logicalnz r1.x
    iadd r1.x, cb1[0].x, r0.x
    uav_raw_load_id(11) r2.x, r1.x
    iadd r1.x, r0.x, l0.w
    gds_store_id(1) r1.x, r2.x
endif
fence_threads_gds
iand r1.x, vAbsTid.x, l0.y
imad r1.x, r1.x, l0.z, l0.w
gds_load_id(1) r2.x, r1.x
iadd r1.x, cb1[1].x, r0.x
uav_raw_load_id(11) r3.x, r1.x
imul r3.x, r3.x, r2.x
uav_raw_store_id(11) mem.x, r1.x, r3.x
end
