; A ring buffer as clang -Oz writes it, with attributes and metadata.
source_filename = "ring.c"
target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "thumbv6m-unknown-none-eabi"

%struct.Ring = type { [32 x i8], i16, i16, %struct.anon }
%struct.anon = type { i32, i32, i64 }

@ring = internal unnamed_addr global %struct.Ring zeroinitializer, align 8
@.str = private unnamed_addr constant [11 x i8] c"%s: %s %f\0A\00", align 1
@names = internal unnamed_addr constant [3 x ptr] [ptr @.str.1, ptr @.str.2, ptr @.str.3], align 4
@.str.1 = private unnamed_addr constant [6 x i8] c"empty\00", align 1
@.str.2 = private unnamed_addr constant [5 x i8] c"some\00", align 1
@.str.3 = private unnamed_addr constant [5 x i8] c"full\00", align 1

; Function Attrs: minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none)
define dso_local range(i32 0, 2) i32 @ring_put(i32 noundef %0) local_unnamed_addr #0 {
  %2 = load i16, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 32), align 8, !tbaa !6
  %3 = zext i16 %2 to i32
  %4 = add nuw nsw i32 %3, 1
  %5 = and i32 %4, 31
  %6 = load i16, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 34), align 2, !tbaa !11
  %7 = zext i16 %6 to i32
  %8 = icmp eq i32 %5, %7
  br i1 %8, label %24, label %9

9:                                                ; preds = %1
  %10 = trunc i32 %0 to i8
  %11 = getelementptr inbounds nuw i8, ptr @ring, i32 %3
  store i8 %10, ptr %11, align 1, !tbaa !12
  %12 = trunc nuw nsw i32 %5 to i16
  store i16 %12, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 32), align 8, !tbaa !6
  %13 = load i32, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 40), align 8, !tbaa !13
  %14 = icmp slt i32 %0, %13
  br i1 %14, label %15, label %16

15:                                               ; preds = %9
  store i32 %0, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 40), align 8, !tbaa !13
  br label %16

16:                                               ; preds = %15, %9
  %17 = load i32, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 44), align 4, !tbaa !14
  %18 = icmp sgt i32 %0, %17
  br i1 %18, label %19, label %20

19:                                               ; preds = %16
  store i32 %0, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 44), align 4, !tbaa !14
  br label %20

20:                                               ; preds = %19, %16
  %21 = sext i32 %0 to i64
  %22 = load i64, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 48), align 8, !tbaa !15
  %23 = add nsw i64 %22, %21
  store i64 %23, ptr getelementptr inbounds nuw (i8, ptr @ring, i32 48), align 8, !tbaa !15
  br label %24

24:                                               ; preds = %1, %20
  %25 = phi i32 [ 1, %20 ], [ 0, %1 ]
  ret i32 %25
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: minsize nofree nounwind optsize
define dso_local void @ring_report(i32 noundef %0, double noundef %1) local_unnamed_addr #2 {
  %3 = alloca %struct.Ring, align 8
  %4 = alloca [33 x i8], align 1
  call void @llvm.lifetime.start.p0(ptr nonnull %3) #6
  call void @llvm.memcpy.p0.p0.i32(ptr noundef nonnull align 8 dereferenceable(56) %3, ptr noundef nonnull align 8 dereferenceable(56) @ring, i32 56, i1 false), !tbaa.struct !16
  call void @llvm.lifetime.start.p0(ptr nonnull %4) #6
  call void @llvm.memset.p0.i32(ptr noundef nonnull align 1 dereferenceable(33) %4, i8 0, i32 33, i1 false)
  %5 = getelementptr inbounds nuw i8, ptr %3, i32 34
  %6 = getelementptr inbounds nuw i8, ptr %3, i32 32
  %7 = load i16, ptr %6, align 8, !tbaa !6
  %8 = load i16, ptr %5, align 2, !tbaa !11
  br label %9

9:                                                ; preds = %15, %2
  %10 = phi i16 [ %8, %2 ], [ %22, %15 ]
  %11 = phi i32 [ 0, %2 ], [ %19, %15 ]
  %12 = icmp eq i16 %10, %7
  br i1 %12, label %13, label %15

13:                                               ; preds = %9
  %14 = icmp sgt i32 %0, 2
  br i1 %14, label %23, label %24

15:                                               ; preds = %9
  %16 = zext i16 %10 to i32
  %17 = getelementptr inbounds nuw i8, ptr %3, i32 %16
  %18 = load i8, ptr %17, align 1, !tbaa !12
  %19 = add nuw nsw i32 %11, 1
  %20 = getelementptr inbounds nuw i8, ptr %4, i32 %11
  store i8 %18, ptr %20, align 1, !tbaa !12
  %21 = add i16 %10, 1
  %22 = and i16 %21, 31
  store i16 %22, ptr %5, align 2, !tbaa !11
  br label %9, !llvm.loop !19

23:                                               ; preds = %13
  tail call void @abort() #7
  unreachable

24:                                               ; preds = %13
  %25 = getelementptr inbounds ptr, ptr @names, i32 %0
  %26 = load ptr, ptr %25, align 4, !tbaa !21
  %27 = getelementptr inbounds nuw i8, ptr %3, i32 48
  %28 = load i64, ptr %27, align 8, !tbaa !15
  %29 = sitofp i64 %28 to double
  %30 = fmul double %1, %29
  %31 = call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, ptr noundef %26, ptr noundef nonnull %4, double noundef %30) #8
  call void @llvm.lifetime.end.p0(ptr nonnull %4) #6
  call void @llvm.lifetime.end.p0(ptr nonnull %3) #6
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i32(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i32, i1 immarg) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i32(ptr writeonly captures(none), i8, i32, i1 immarg) #4

; Function Attrs: cold minsize nofree noreturn nounwind optsize
declare dso_local void @abort() local_unnamed_addr #5

; Function Attrs: minsize nofree nounwind optsize
declare dso_local noundef i32 @printf(ptr noundef readonly captures(none), ...) local_unnamed_addr #2

attributes #0 = { minsize mustprogress nofree norecurse nosync nounwind optsize willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="cortex-m0" "target-features"="+armv6-m,+soft-float,+strict-align,+thumb-mode,-aes,-bf16,-d32,-dotprod,-fp-armv8,-fp-armv8d16,-fp-armv8d16sp,-fp-armv8sp,-fp16,-fp16fml,-fp64,-fpregs,-fullfp16,-mve,-mve.fp,-neon,-sha2,-vfp2,-vfp2sp,-vfp3,-vfp3d16,-vfp3d16sp,-vfp3sp,-vfp4,-vfp4d16,-vfp4d16sp,-vfp4sp" "use-soft-float"="true" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { minsize nofree nounwind optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="cortex-m0" "target-features"="+armv6-m,+soft-float,+strict-align,+thumb-mode,-aes,-bf16,-d32,-dotprod,-fp-armv8,-fp-armv8d16,-fp-armv8d16sp,-fp-armv8sp,-fp16,-fp16fml,-fp64,-fpregs,-fullfp16,-mve,-mve.fp,-neon,-sha2,-vfp2,-vfp2sp,-vfp3,-vfp3d16,-vfp3d16sp,-vfp3sp,-vfp4,-vfp4d16,-vfp4d16sp,-vfp4sp" "use-soft-float"="true" }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { cold minsize nofree noreturn nounwind optsize "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="cortex-m0" "target-features"="+armv6-m,+soft-float,+strict-align,+thumb-mode,-aes,-bf16,-d32,-dotprod,-fp-armv8,-fp-armv8d16,-fp-armv8d16sp,-fp-armv8sp,-fp16,-fp16fml,-fp64,-fpregs,-fullfp16,-mve,-mve.fp,-neon,-sha2,-vfp2,-vfp2sp,-vfp3,-vfp3d16,-vfp3d16sp,-vfp3sp,-vfp4,-vfp4d16,-vfp4d16sp,-vfp4sp" "use-soft-float"="true" }
attributes #6 = { nounwind }
attributes #7 = { minsize noreturn nounwind optsize }
attributes #8 = { minsize optsize }

!llvm.module.flags = !{!0, !1}
!llvm.errno.tbaa = !{!2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 1, !"min_enum_size", i32 4}
!2 = !{!3, !3, i64 0}
!3 = !{!"int", !4, i64 0}
!4 = !{!"omnipotent char", !5, i64 0}
!5 = !{!"Simple C/C++ TBAA"}
!6 = !{!7, !8, i64 32}
!7 = !{!"", !4, i64 0, !8, i64 32, !8, i64 34, !9, i64 40}
!8 = !{!"short", !4, i64 0}
!9 = !{!"", !3, i64 0, !3, i64 4, !10, i64 8}
!10 = !{!"long long", !4, i64 0}
!11 = !{!7, !8, i64 34}
!12 = !{!4, !4, i64 0}
!13 = !{!7, !3, i64 40}
!14 = !{!7, !3, i64 44}
!15 = !{!7, !10, i64 48}
!16 = !{i64 0, i64 32, !12, i64 32, i64 2, !17, i64 34, i64 2, !17, i64 40, i64 4, !2, i64 44, i64 4, !2, i64 48, i64 8, !18}
!17 = !{!8, !8, i64 0}
!18 = !{!10, !10, i64 0}
!19 = distinct !{!19, !20}
!20 = !{!"llvm.loop.mustprogress"}
!21 = !{!22, !22, i64 0}
!22 = !{!"p1 omnipotent char", !23, i64 0}
!23 = !{!"any pointer", !4, i64 0}
